// Gives each addition a block of its own. It loads only after FindAdds.

#include "FindAdds.h"

using namespace llvm;

namespace {
struct SplitAdds : PassInfoMixin<SplitAdds> {
  /// Whether it claims, wrongly, to have kept the control flow as it was.
  bool Careless;

  explicit SplitAdds(bool Careless) : Careless(Careless) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    for (Instruction *Add : AM.getResult<FindAdds>(F))
      Add->getParent()->splitBasicBlock(Add, "add");
    PreservedAnalyses PA;
    if (Careless)
      PA.preserveSet<CFGAnalyses>();
    return PA;
  }
};
} // namespace

static void registerCallbacks(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &PM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "split-adds" && Name != "careless-split-adds")
          return false;
        PM.addPass(SplitAdds(Name != "split-adds"));
        return true;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "SplitAdds", "1", registerCallbacks};
}
