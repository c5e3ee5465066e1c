// Module and CGSCC passes that add a call. Each keeps a call graph that lacks
// it, unless it is Honest.

#ifndef SAMPLE_CALLPASSES_H
#define SAMPLE_CALLPASSES_H

#include "FunctionPasses.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Module.h"

namespace sample {

/// Has F call @hook first. Null if F has no need to.
inline CallInst *callHook(Function &F) {
  Function *Hook = F.getParent()->getFunction("hook");
  if (!Hook || &F == Hook || F.isDeclaration() || !Hook->arg_empty())
    return nullptr;
  return CallInst::Create(Hook, "", F.getEntryBlock().getFirstInsertionPt());
}

template <bool Honest> struct HookModule : PassMixin<HookModule<Honest>> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto *Graph = MAM.getCachedResult<CallGraphAnalysis>(M);
    for (Function &F : M)
      if (CallInst *Call = callHook(F); Call && Graph && Honest)
        (*Graph)[&F]->addCalledFunction(Call,
                                        (*Graph)[Call->getCalledFunction()]);
    return keeping<CallGraphAnalysis>();
  }
};

template <bool Honest> struct HookSCC : PassMixin<HookSCC<Honest>> {
  PreservedAnalyses run(LazyCallGraph::SCC &C, CGSCCAnalysisManager &AM,
                        LazyCallGraph &Graph, CGSCCUpdateResult &Updates) {
    LazyCallGraph::Node &N = *C.begin();
    if (!callHook(N.getFunction()))
      return PreservedAnalyses::all();
    if (Honest)
      updateCGAndAnalysisManagerForCGSCCPass(
          Graph, C, N, AM, Updates,
          AM.getResult<FunctionAnalysisManagerCGSCCProxy>(C, Graph)
              .getManager());
    return PreservedAnalyses::none();
  }
};

} // namespace sample

#endif
