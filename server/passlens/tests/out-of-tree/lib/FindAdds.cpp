// Lists the additions of a function. It also prints their number under -O1.

#include "FindAdds.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

AnalysisKey FindAdds::Key;

FindAdds::Result FindAdds::run(Function &F, FunctionAnalysisManager &) {
  Result Adds;
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::Add)
      Adds.push_back(&I);
  return Adds;
}

namespace {
struct PrintAdds : PassInfoMixin<PrintAdds> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    errs() << F.getName() << " has " << AM.getResult<FindAdds>(F).size()
           << " additions\n";
    return PreservedAnalyses::all();
  }
};
} // namespace

static void registerCallbacks(PassBuilder &PB) {
  PB.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &AM) {
    AM.registerPass([] { return FindAdds(); });
  });
  PB.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &PM,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "print<find-adds>")
          return false;
        PM.addPass(PrintAdds());
        return true;
      });
  PB.registerVectorizerStartEPCallback(
      [](FunctionPassManager &PM, OptimizationLevel) {
        PM.addPass(PrintAdds());
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "FindAdds", "1", registerCallbacks};
}
