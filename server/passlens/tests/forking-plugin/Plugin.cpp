// Passes that let the fork of a job get ahead, and that act otherwise in it.

#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

/// This is set in the job, once its fork has run the whole pipeline.
static bool ForkHasEnded = false;

/// Gives the audits enough work for the job to fork.
struct GrowPadding : PassInfoMixin<GrowPadding> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (!F.getName().starts_with("padding"))
      return PreservedAnalyses::all();
    for (int I = 0; I < 300; ++I)
      new FreezeInst(F.getArg(0), "", F.front().begin());
    return PreservedAnalyses::none();
  }
};

/// Holds the job until its fork has ended. The fork counts the sleep as a lead.
struct AwaitFork : PassInfoMixin<AwaitFork> {
  PreservedAnalyses run(Module &, ModuleAnalysisManager &) {
    ForkHasEnded = wait(nullptr) > 0;
    usleep(20'000);
    return PreservedAnalyses::all();
  }
};

/// Changes @victim, and breaks its dominance only in a job that had a fork.
struct BreakInJob : PassInfoMixin<BreakInJob> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getName() != "victim")
      return PreservedAnalyses::all();
    Instruction &First = F.front().front();
    First.setHasNoSignedWrap();
    if (ForkHasEnded)
      First.moveAfter(First.getNextNode());
    return PreservedAnalyses::none();
  }
};

/// Takes the next byte of a file that stays open.
struct ReadByte : PassInfoMixin<ReadByte> {
  PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    static int File = open("bytes.txt", O_RDONLY);
    if (char Byte; read(File, &Byte, 1) != 1)
      report_fatal_error("a byte is missing");
    return PreservedAnalyses::all();
  }
};

template <typename PassT, typename ManagerT>
static void registerPass(PassBuilder &PB, StringRef OwnName) {
  PB.registerPipelineParsingCallback(
      [OwnName](StringRef Name, ManagerT &PM,
                ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == OwnName)
          PM.addPass(PassT());
        return Name == OwnName;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "forking", "1", [](PassBuilder &PB) {
            registerPass<GrowPadding, FunctionPassManager>(PB, "grow-padding");
            registerPass<AwaitFork, ModulePassManager>(PB, "await-fork");
            registerPass<BreakInJob, FunctionPassManager>(PB, "break-in-job");
            registerPass<ReadByte, FunctionPassManager>(PB, "read-byte");
          }};
}
