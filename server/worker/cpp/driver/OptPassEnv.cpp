// Applies opt's flags to the pass builder, analyses and instrumentation.

#include "driver/OptPassEnv.h"
#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "driver/SelfTestPass.h"
#include "process/Channel.h"

using namespace passlens;

static PipelineTuningOptions tuningFromFlags() {
  const OptFlags &F = OptFlags::get();
  PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = !F.NoUnrolling;
  Tuning.UnifiedLTO = F.UnifiedLTO;
  compat::setLoopFusion(Tuning, F.LoopFusion);
  return Tuning;
}

/// Returns a callback that adds the passes of `-passes-ep-NAME`.
template <typename ManagerT>
static auto extendWith(PassBuilder &PB, StringRef Name) {
  StringRef Pipeline = OptFlags::get().extensionPoint(Name);
  ManagerT Attempt;
  if (!Pipeline.empty())
    if (Error E = PB.parsePassPipeline(Attempt, Pipeline)) {
      errs() << "Could not parse -passes-ep-" << Name
             << " pipeline: " << toString(std::move(E))
             << "... I'm going to ignore it.\n";
      Pipeline = "";
    }
  return [&PB, Pipeline](ManagerT &PM, auto...) {
    if (!Pipeline.empty())
      cantFail(PB.parsePassPipeline(PM, Pipeline));
  };
}

static void registerOptCallbacks(PassBuilder &PB) {
  registerSelfTestPass(PB);
  using MPM = ModulePassManager;
  using FPM = FunctionPassManager;
  using LPM = LoopPassManager;
  PB.registerPeepholeEPCallback(extendWith<FPM>(PB, "peephole"));
  PB.registerLateLoopOptimizationsEPCallback(
      extendWith<LPM>(PB, "late-loop-optimizations"));
  PB.registerLoopOptimizerEndEPCallback(
      extendWith<LPM>(PB, "loop-optimizer-end"));
  PB.registerScalarOptimizerLateEPCallback(
      extendWith<FPM>(PB, "scalar-optimizer-late"));
  PB.registerCGSCCOptimizerLateEPCallback(
      extendWith<CGSCCPassManager>(PB, "cgscc-optimizer-late"));
  PB.registerVectorizerStartEPCallback(extendWith<FPM>(PB, "vectorizer-start"));
  compat::onVectorizerEnd(PB, extendWith<FPM>(PB, "vectorizer-end"));
  PB.registerPipelineStartEPCallback(extendWith<MPM>(PB, "pipeline-start"));
  PB.registerPipelineEarlySimplificationEPCallback(
      extendWith<MPM>(PB, "pipeline-early-simplification"));
  PB.registerOptimizerEarlyEPCallback(extendWith<MPM>(PB, "optimizer-early"));
  PB.registerOptimizerLastEPCallback(extendWith<MPM>(PB, "optimizer-last"));
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(
      extendWith<MPM>(PB, "full-link-time-optimization-early"));
  PB.registerFullLinkTimeOptimizationLastEPCallback(
      extendWith<MPM>(PB, "full-link-time-optimization-last"));
}

OptPassEnv::OptPassEnv(LoadedModule &S)
    : PassEnv(S.TM.get(), tuningFromFlags(), OptFlags::get().profileOptions(),
              registerOptCallbacks),
      S(S) {}

void OptPassEnv::prepareToRun() {
  const OptFlags &F = OptFlags::get();
  if (S.TM) {
    S.TM->setPGOOption(F.profileOptions());
    compat::addRuntimeLibrary(MAM, Triple(S.M->getTargetTriple()), S.Options);
  }

  PrintPassOptions Logging;
  Logging.Verbose = F.LogPasses == PassLogging::Verbose;
  Logging.SkipAnalyses = F.LogPasses == PassLogging::Quiet;
  Standard.emplace(*S.Context, F.LogPasses != PassLogging::None,
                   F.VerifyEach && !F.NoVerify, Logging);
  Standard->registerCallbacks(PIC, &MAM);
  if (F.DebugifyEach) {
    DebugifyEach.setDebugifyMode(DebugifyMode::SyntheticDebugInfo);
    DebugifyEach.setDIStatsMap(DebugInfo.Statistics);
  } else if (F.CheckDebugInfoEach) {
    DebugifyEach.setDebugifyMode(DebugifyMode::OriginalDebugInfo);
    DebugifyEach.setDebugInfoBeforePass(DebugInfo.Before);
    DebugifyEach.setOrigDIVerifyBugsReportFilePath(F.DebugInfoReport);
  }
  if (F.DebugifyEach || F.CheckDebugInfoEach)
    DebugifyEach.registerCallbacks(PIC, MAM);

  // The first registration of an analysis wins, so these precede the defaults.
  AAManager AliasAnalyses;
  if (Error E = PB.parseAAPipeline(AliasAnalyses, F.AAPipeline))
    reject("flags", toString(std::move(E)));
  FAM.registerPass([&] { return std::move(AliasAnalyses); });
  FAM.registerPass([&] { return TargetLibraryAnalysis(*S.Library); });
  registerAnalyses();
}
