// A plugin whose passes break LLVM's rules on purpose. Each `bad-NAME` has an
// honest twin, `good-NAME`, that makes the same change by the rules.

#include "Accidents.h"
#include "CallPasses.h"
#include "FunctionPasses.h"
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
static void offer(PassBuilder &PB, std::string Name) {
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
static void offerTwins(PassBuilder &PB, const std::string &Name) {
  offer<ManagerT, PassT<false>>(PB, "bad-" + Name);
  offer<ManagerT, PassT<true>>(PB, "good-" + Name);
}

template <bool Honest> using SplitDom = Split<DominatorTreeAnalysis, Honest>;
template <bool Honest>
using SplitPostDom = Split<PostDominatorTreeAnalysis, Honest>;
template <bool Honest> using SplitLoops = Split<LoopAnalysis, Honest>;
template <bool Honest> using SplitRegions = Split<RegionInfoAnalysis, Honest>;

static void registerPasses(PassBuilder &PB) {
  using FPM = FunctionPassManager;
  offerTwins<FPM, Hoist>(PB, "dominance");
  offerTwins<FPM, SplitDom>(PB, "domtree");
  offerTwins<FPM, SplitPostDom>(PB, "postdomtree");
  offerTwins<FPM, SplitLoops>(PB, "loops");
  offerTwins<FPM, SplitRegions>(PB, "regions");
  offerTwins<FPM, ClaimCFG>(PB, "claim");
  offerTwins<FPM, Invert>(PB, "branch-prob");
  offerTwins<FPM, Restore>(PB, "memoryssa");
  offerTwins<FPM, Shorten>(PB, "scev");
  offerTwins<FPM, Commute>(PB, "report");
  offerTwins<FPM, Merge>(PB, "merge");
  offerTwins<FPM, DropFlags>(PB, "flags");
  offerTwins<FPM, Divide>(PB, "divide");
  offerTwins<LoopPassManager, FoldExits>(PB, "lcssa");
  offerTwins<LoopPassManager, Guard>(PB, "loop-form");
  offerTwins<LoopPassManager, Rename>(PB, "loop-mssa");
  offerTwins<LoopPassManager, UseCounter>(PB, "loop-results");
  offerTwins<LoopPassManager, Unloop>(PB, "loop-nest");
  offerTwins<ModulePassManager, HookModule>(PB, "callgraph");
  offerTwins<CGSCCPassManager, HookSCC>(PB, "lcg");

  PB.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &FAM) {
    FAM.registerPass([] { return OpcodeAnalysis(); });
  });
  offer<FPM, RequireAnalysisPass<OpcodeAnalysis, Function>>(PB,
                                                            "require<opcodes>");
  offer<FPM, OpcodePrinter>(PB, "print<opcodes>");
  offerTwins<FPM, Repeat>(PB, "opcodes");

  offer<FPM, Accident<crash>>(PB, "sample-crash");
  offer<FPM, Accident<failAssertion>>(PB, "sample-assert");
  offer<FPM, FoilAudit>(PB, "sample-foil-audit");
  offer<FPM, Accident<giveUp>>(PB, "sample-fatal");
  offer<FPM, Accident<hang>>(PB, "sample-hang");
  offer<FPM, Accident<eatMemory>>(PB, "sample-eat");
  offer<FPM, Accident<flood>>(PB, "sample-flood");
  offer<FPM, Accident<sample::print>>(PB, "sample-print");
  offer<FPM, Accident<writeFile>>(PB, "sample-write");

  // This one hides among the passes of default<O2>, for bisect to find.
  PB.registerScalarOptimizerLateEPCallback(
      [](FPM &PM, OptimizationLevel) { PM.addPass(Divide<false>()); });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sample-passes", "1", registerPasses};
}
