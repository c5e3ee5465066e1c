// Registers passes that break LLVM's rules on purpose. Each `bad-NAME` has a
// correct version, `good-NAME`, that makes the same change.

#include "CallPasses.h"
#include "FailingPasses.h"
#include "FunctionPasses.h"
#include "LegacyPasses.h"
#include "LoopPasses.h"
#include "OwnAnalysis.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace sample;

template <typename ManagerT, typename PassT>
static void registerPass(PassBuilder &PB, std::string Name) {
  // This lets opt's flags, such as -print-after, take the pass's name.
  if (PassInstrumentationCallbacks *PIC = PB.getPassInstrumentationCallbacks())
    PIC->addClassToPassName(PassT::name(), Name);
  PB.registerPipelineParsingCallback(
      [Name](StringRef Wanted, ManagerT &PM,
             ArrayRef<PassBuilder::PipelineElement>) {
        if (Wanted == Name)
          PM.addPass(PassT());
        return Wanted == Name;
      });
}

template <typename ManagerT, template <bool> class PassT>
static void registerBadAndGood(PassBuilder &PB, const std::string &Name) {
  registerPass<ManagerT, PassT<false>>(PB, "bad-" + Name);
  registerPass<ManagerT, PassT<true>>(PB, "good-" + Name);
}

template <bool Correct> using SplitDom = Split<DominatorTreeAnalysis, Correct>;
template <bool Correct>
using SplitPostDom = Split<PostDominatorTreeAnalysis, Correct>;
template <bool Correct> using SplitLoops = Split<LoopAnalysis, Correct>;
template <bool Correct> using SplitRegions = Split<RegionInfoAnalysis, Correct>;

static RegisterPass<LegacyCommute<false>>
    BadLegacy("bad-legacy-report", "Commute a mul and report no change");
static RegisterPass<LegacyCommute<true>> GoodLegacy("good-legacy-report",
                                                    "Commute a mul");
static RegisterPass<LegacySplit<false>>
    BadLegacySplit("bad-legacy-domtree",
                   "Split a block and leave the tree stale");
static RegisterPass<LegacySplit<true>> GoodLegacySplit("good-legacy-domtree",
                                                       "Split a block");
static RegisterPass<MachineKill<false>>
    BadKill("bad-machine-kill", "Kill a register at its first use");
static RegisterPass<MachineKill<true>>
    GoodKill("good-machine-kill", "Kill a register at its only use");
static RegisterPass<MachineOperands<false>>
    BadOperands("bad-machine-operands", "Leave a copy without its source");
static RegisterPass<MachineOperands<true>>
    GoodOperands("good-machine-operands", "Replace the source of a copy");
static RegisterPass<MachineRemoveBlock<false>>
    BadRemove("bad-machine-cfg", "Remove a block, but not its edge");
static RegisterPass<MachineRemoveBlock<true>>
    GoodRemove("good-machine-cfg", "Remove a block and its edge");
static RegisterPass<MachineMissingSlot>
    MissingSlot("sample-missing-slot", "Use a stack slot that does not exist");

static cl::opt<bool>
    CrashesLate("sample-crash-late",
                cl::desc("Adds sample-crash to the default pipelines"));

static void registerPasses(PassBuilder &PB) {
  using FPM = FunctionPassManager;
  registerBadAndGood<FPM, HoistMul>(PB, "dominance");
  registerBadAndGood<FPM, SplitDom>(PB, "domtree");
  registerBadAndGood<FPM, SplitPostDom>(PB, "postdomtree");
  registerBadAndGood<FPM, SplitLoops>(PB, "loops");
  registerBadAndGood<FPM, SplitRegions>(PB, "regions");
  registerBadAndGood<FPM, SplitPreservingCFG>(PB, "claim");
  registerBadAndGood<FPM, SwapBranch>(PB, "branch-prob");
  registerBadAndGood<FPM, DuplicateStore>(PB, "memoryssa");
  registerBadAndGood<FPM, HalveLoopBound>(PB, "scev");
  registerBadAndGood<FPM, Commute>(PB, "report");
  registerBadAndGood<FPM, MergeBlocks>(PB, "merge");
  registerBadAndGood<FPM, DropFlags>(PB, "flags");
  registerBadAndGood<FPM, SwapSuccessors>(PB, "weights");
  registerBadAndGood<FPM, DivideToShift>(PB, "divide");
  registerBadAndGood<LoopPassManager, FoldExits>(PB, "lcssa");
  registerBadAndGood<LoopPassManager, RemovePreheader>(PB, "loop-form");
  registerBadAndGood<LoopPassManager, RenameHeader>(PB, "loop-mssa");
  registerBadAndGood<LoopPassManager, UseCounter>(PB, "loop-results");
  registerBadAndGood<LoopPassManager, BreakInnerLoop>(PB, "loop-nest");
  registerBadAndGood<ModulePassManager, HookModule>(PB, "callgraph");
  registerBadAndGood<CGSCCPassManager, HookSCC>(PB, "lcg");

  PB.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &FAM) {
    FAM.registerPass([] { return OpcodeAnalysis(); });
  });
  registerPass<FPM, RequireAnalysisPass<OpcodeAnalysis, Function>>(
      PB, "require<opcodes>");
  registerPass<FPM, OpcodePrinter>(PB, "print<opcodes>");
  registerBadAndGood<FPM, DuplicateUncounted>(PB, "opcodes");

  registerPass<FPM, ActionPass<crash>>(PB, "sample-crash");
  registerPass<FPM, ActionPass<failAssertion>>(PB, "sample-assert");
  registerPass<FPM, CorruptDomTree>(PB, "sample-foil-audit");
  registerPass<FPM, ActionPass<reportFatalError>>(PB, "sample-fatal");
  registerPass<FPM, ActionPass<hang>>(PB, "sample-hang");
  registerPass<FPM, ActionPass<eatMemory>>(PB, "sample-eat");
  registerPass<FPM, ActionPass<flood>>(PB, "sample-flood");
  registerPass<FPM, ActionPass<sample::print>>(PB, "sample-print");
  registerPass<FPM, ActionPass<writeFile>>(PB, "sample-write");

  // This one hides among the passes of default<O2>, for check and bisect to
  // find.
  PB.registerScalarOptimizerLateEPCallback([](FPM &PM, OptimizationLevel) {
    PM.addPass(DivideToShift<false>());
    if (CrashesLate)
      PM.addPass(ActionPass<crash>());
  });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sample-passes", "1", registerPasses};
}
