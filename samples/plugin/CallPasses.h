// Defines module and CGSCC passes that add a call. Each preserves a call graph,
// and updates it only if Correct.

#ifndef SAMPLE_CALLPASSES_H
#define SAMPLE_CALLPASSES_H

#include "FunctionPasses.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Module.h"

namespace sample {

/// Inserts a call to @hook at the start of F, and returns it or null.
inline CallInst *callHook(Function &F) {
  Function *Hook = F.getParent()->getFunction("hook");
  if (!Hook || &F == Hook || F.isDeclaration() || !Hook->arg_empty())
    return nullptr;
  return CallInst::Create(Hook, "", F.getEntryBlock().getFirstInsertionPt());
}

template <bool Correct> struct HookModule : PassMixin<HookModule<Correct>> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto *Graph = MAM.getCachedResult<CallGraphAnalysis>(M);
    for (Function &F : M)
      if (CallInst *Call = callHook(F); Call && Graph && Correct)
        (*Graph)[&F]->addCalledFunction(Call,
                                        (*Graph)[Call->getCalledFunction()]);
    return preserving<CallGraphAnalysis>();
  }
};

template <bool Correct> struct HookSCC : PassMixin<HookSCC<Correct>> {
  PreservedAnalyses run(LazyCallGraph::SCC &C, CGSCCAnalysisManager &AM,
                        LazyCallGraph &Graph, CGSCCUpdateResult &Updates) {
    LazyCallGraph::Node &N = *C.begin();
    if (!callHook(N.getFunction()))
      return PreservedAnalyses::all();
    if (Correct)
      updateCGAndAnalysisManagerForCGSCCPass(
          Graph, C, N, AM, Updates,
          AM.getResult<FunctionAnalysisManagerCGSCCProxy>(C, Graph)
              .getManager());
    return PreservedAnalyses::none();
  }
};

} // namespace sample

#endif
