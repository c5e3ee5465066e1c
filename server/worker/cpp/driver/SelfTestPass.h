// Defines the faulty pass that the worker's self-test must catch. It is
// registered only on request, so no user's pipeline can name it.

#ifndef PASSLENS_DRIVER_SELFTESTPASS_H
#define PASSLENS_DRIVER_SELFTESTPASS_H

#include "compat/LLVM.h"

namespace passlens {

inline bool IsSelfTest = false;

/// Splits the last block, and preserves the dominator tree without updating it.
struct SelfTestPass : PassInfoMixin<SelfTestPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    F.back().splitBasicBlock(F.back().getTerminator(), "planted");
    PreservedAnalyses PA;
    PA.preserve<DominatorTreeAnalysis>();
    return PA;
  }
};

inline void registerSelfTestPass(PassBuilder &PB) {
  if (!IsSelfTest)
    return;
  PB.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &PM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "planted-fault")
          return false;
        PM.addPass(SelfTestPass());
        return true;
      });
}

} // namespace passlens

#endif
