// Defines an analysis, its printer, and a pass that preserves it. passlens
// verifies a cached result by comparing the printer's output.

#ifndef SAMPLE_OWNANALYSIS_H
#define SAMPLE_OWNANALYSIS_H

#include "FunctionPasses.h"
#include "llvm/ADT/StringMap.h"

namespace sample {

/// Counts how often each opcode occurs in a function.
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
template <bool Correct>
struct DuplicateUncounted : PassMixin<DuplicateUncounted<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto *Store = findFirst<StoreInst>(F);
    if (!Store)
      return PreservedAnalyses::all();
    Store->clone()->insertAfter(Store);
    if (auto *Counts = FAM.getCachedResult<OpcodeAnalysis>(F);
        Counts && Correct)
      ++(*Counts)["store"];
    return preserving<OpcodeAnalysis>();
  }
};

} // namespace sample

#endif
