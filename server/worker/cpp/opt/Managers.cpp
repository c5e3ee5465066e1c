#include "opt/Managers.h"
#include "compat/Driver.h"
#include "opt/Flags.h"
#include "opt/PlantedFault.h"
#include "plugin/Inventory.h"
#include "plugin/Loading.h"
#include "polly/Polly.h"
#include "process/Channel.h"
#include "llvm/Analysis/AliasAnalysis.h"

using namespace passlens;

#define HANDLE_EXTENSION(Name) PassPluginLibraryInfo get##Name##PluginInfo();
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION

bool passlens::hasExtension([[maybe_unused]] StringRef Wanted) {
#define HANDLE_EXTENSION(Name)                                                 \
  if (Wanted == #Name)                                                         \
    return true;
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION
  return false;
}

static PipelineTuningOptions tuningFromFlags() {
  const Flags &F = Flags::get();
  PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = !F.NoUnrolling;
  Tuning.UnifiedLTO = F.UnifiedLTO;
  compat::setLoopFusion(Tuning, F.LoopFusion);
  return Tuning;
}

Managers::Managers(Session &S)
    : PB(S.TM.get(), tuningFromFlags(), Flags::get().profileOptions(), &PIC),
      S(S) {
  addExtensionPoints();
  offerPlantedFault(PB);
  for (const PassPlugin &Plugin : loadedPlugins())
    Plugin.registerPassBuilderCallbacks(PB);
#define HANDLE_EXTENSION(Name)                                                 \
  get##Name##PluginInfo().RegisterPassBuilderCallbacks(PB);
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION
}

/// A callback that adds the passes of `-passes-ep-NAME`.
template <typename ManagerT>
static auto extendWith(PassBuilder &PB, StringRef Name) {
  StringRef Pipeline = Flags::get().extensionPoint(Name);
  ManagerT Trial;
  if (!Pipeline.empty())
    if (Error E = PB.parsePassPipeline(Trial, Pipeline)) {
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

void Managers::addExtensionPoints() {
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

void Managers::prepareToRun() {
  const Flags &F = Flags::get();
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

  // The first registration of an analysis wins, so these go before the
  // defaults.
  AAManager AliasAnalyses;
  if (Error E = PB.parseAAPipeline(AliasAnalyses, F.AAPipeline))
    reject("flags", toString(std::move(E)));
  FAM.registerPass([&] { return std::move(AliasAnalyses); });
  FAM.registerPass([&] { return TargetLibraryAnalysis(*S.Library); });
  registerAnalyses();
}

void Managers::registerAnalyses() {
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
}

StringRef Managers::nameOfClass(StringRef Class) {
  // The inliner's wrapper builds these as it runs. LLVM has no name for them,
  // and several for the wrapper.
  if (Class == "ModuleInlinerWrapperPass")
    return "inliner-wrapper";
  if (Class == "ModuleToPostOrderCGSCCPassAdaptor")
    return "cgscc";
  if (Class == "DevirtSCCRepeatedPass")
    return "devirt";
  StringRef Name = PIC.getPassNameForClassName(Class);
  if (Name.empty())
    Name = pollyNameOf(Class);
  if (Name.empty())
    Name = Inventory::get().nameOfClass(Class);
  return Name.empty() ? Class : Name;
}

std::string Managers::spell(ModulePassManager &MPM, bool NamesPlugins) {
  std::string Text;
  raw_string_ostream OS(Text);
  MPM.printPipeline(OS, [&](StringRef Class) {
    StringRef Name = PIC.getPassNameForClassName(Class);
    if (Name.empty() && NamesPlugins)
      Name = Inventory::get().nameOfClass(Class);
    return Name.empty() ? Class : Name;
  });
  return Text;
}
