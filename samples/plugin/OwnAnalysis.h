// An analysis of the plugin's own, its printer, and a pass that claims to keep
// it. passlens checks a kept result by what the printer says of it.

#ifndef SAMPLE_OWNANALYSIS_H
#define SAMPLE_OWNANALYSIS_H

#include "FunctionPasses.h"
#include "llvm/ADT/StringMap.h"

namespace sample {

/// How often each opcode occurs in a function.
struct OpcodeAnalysis : AnalysisInfoMixin<OpcodeAnalysis> {
  using Result = StringMap<unsigned>;
  static inline AnalysisKey Key;

  Result run(Function &F, FunctionAnalysisManager &) {
    Result Counts;
    for (Instruction &I : instructions(F))
      ++Counts[I.getOpcodeName()];
    return Counts;
  }
};

struct OpcodePrinter : PassMixin<OpcodePrinter> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    errs() << "Opcodes of " << F.getName() << ":\n";
    for (const auto &Count : FAM.getResult<OpcodeAnalysis>(F))
      errs() << "  " << Count.getKey() << " " << Count.getValue() << "\n";
    return PreservedAnalyses::all();
  }
};

/// Repeats a store, and does not count the new one.
template <bool Honest> struct Repeat : PassMixin<Repeat<Honest>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto *Store = findFirst<StoreInst>(F);
    if (!Store)
      return PreservedAnalyses::all();
    Store->clone()->insertAfter(Store);
    if (auto *Counts = FAM.getCachedResult<OpcodeAnalysis>(F); Counts && Honest)
      ++(*Counts)["store"];
    return keeping<OpcodeAnalysis>();
  }
};

} // namespace sample

#endif
