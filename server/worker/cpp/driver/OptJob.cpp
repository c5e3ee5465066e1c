// Starts a job, attaches its observers and sends its output.

#include "driver/OptJob.h"
#include "audit/Auditor.h"
#include "audit/MiscompileAuditor.h"
#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "driver/OptPassEnv.h"
#include "inspect/InstructionTracker.h"
#include "inspect/Remarks.h"
#include "polly/Polly.h"
#include "process/FileAccess.h"
#include "process/OutputCapture.h"
#include "process/TempFiles.h"
#include "trace/LoopObserver.h"
#include "llvm/Support/TimeProfiler.h"

using namespace passlens;

void passlens::runJob(OptModule &S, const json::Object &Fields) {
  if (!S.M)
    reject("request", "there is no valid module to run on");
  const OptFlags &F = OptFlags::get();
  if (!F.LegacyPasses.empty() && !stringField(Fields, "pipeline").empty())
    F.rejectLegacySpelling();
  if (const json::Object *Follow = Fields.getObject("follow"))
    if (boolField(*Follow, "number_lines"))
      numberLines(*S.M, followedFunctions(*S.M, *Follow));
  OptJob J(S, Fields);
  if (F.usesLegacyManager())
    runLegacyPasses(J);
  runPipeline(J);
}

OptJob::OptJob(OptModule &S, const json::Object &Fields)
    : S(S), Fields(Fields) {
  std::string Output = stringField(Fields, "output");
  WantsModule = Output == "module";
  chooseStream(Output);
  // The output of loading was captured in the parent, so a fork repeats it.
  if (Output == "merged" && wholeStream(Self).empty()) {
    errs() << S.Printed;
    takePrinted();
  }
  if (const OptFlags &F = OptFlags::get();
      F.TimeTrace && !timeTraceProfilerEnabled())
    timeTraceProfilerInitialize(F.TimeTraceGrain, "opt");
  setTimeout(Fields.getInteger("timeout_ms").value_or(0));
}

/// Returns the alias analyses that the legacy pass manager's flags select.
static std::string legacyAliasAnalyses() {
  SmallVector<StringRef> Names;
  cl::Option *NoBasic = cl::getRegisteredOptions().lookup("disable-basic-aa");
  if (!NoBasic || !NoBasic->getNumOccurrences())
    Names.push_back("basic-aa");
  json::Array Passes = OptFlags::get().legacyPassNames();
  for (StringRef Name : {"scoped-noalias-aa", "tbaa", "scev-aa"})
    if (is_contained(Passes, Name))
      Names.push_back(Name);
  return join(Names, ",");
}

void OptJob::addObservers(Tracer &Trace, PassEnv *Env,
                          const AnalysisCacheTracker *CacheTracker) {
  const OptFlags &F = OptFlags::get();
  Trace.ChangesBetweenRuns = Env && (F.DebugifyEach || F.CheckDebugInfoEach);
  // Observers are notified in this order. The auditor needs a pass run's
  // snapshot to be still open when that run ends.
  auto Replay = std::make_unique<SnapshotObserver>(*S.M, Fields);
  std::string Watch = stringField(Fields, "watch");
  Trace.Thorough = Watch == "thorough";
  if (Watch == "audit" || Trace.Thorough)
    Trace.observe(
        std::make_unique<Auditor>(Trace, *S.Library, Env, CacheTracker, *Replay,
                                  F.NoVerify || F.NoDebugUpgrade, auditPolly));
  // A debugger would follow the forks that observing Polly makes.
  if (Watch != "trace" && !Replay->isReplay() &&
      !Fields.getInteger("break_before"))
    observePolly(Trace, *S.Library, Env,
                 [&S = S]() -> FunctionAnalysisManager & {
                   OptFlags::get().AAPipeline = legacyAliasAnalyses();
                   auto *Own = new OptPassEnv(S);
                   Own->prepareToRun();
                   return Own->FAM;
                 });
  Trace.observe(std::move(Replay));
  if (Env)
    Trace.observe(std::make_unique<LoopObserver>(Trace.Writer, Env->FAM));
  if (const json::Object *Follow = Fields.getObject("follow")) {
    std::vector<Function *> Followed = followedFunctions(*S.M, *Follow);
    Trace.observe(std::make_unique<InstructionTracker>(Trace, Followed));
    collectRemarks(Trace, Followed);
  }
  if (const json::Object *Search = Fields.getObject("find_miscompiles")) {
    auto Owned = std::make_unique<MiscompileAuditor>(*S.M, *S.Library, *Search);
    Miscompiles = Owned.get();
    Trace.observe(std::move(Owned));
  }
  if (std::optional<int64_t> RunId = Fields.getInteger("break_before"))
    Trace.observe(std::make_unique<BreakpointObserver>(*RunId));
}

OptJob::Format OptJob::format() const {
  const OptFlags &F = OptFlags::get();
  if (WantsModule)
    return Format::Text;
  if (!wantsStream() || F.NoOutput)
    return Format::None;
  return F.Assembly ? Format::Text : Format::Bitcode;
}

raw_ostream &OptJob::output() {
  if (WantsModule)
    return ModuleStream;
  return boolField(Fields, "module_to_file") ? nulls() : outs();
}

void OptJob::finish(Tracer *Trace) {
  setTimeout(0);
  if (Miscompiles)
    Miscompiles->report();
  if (timeTraceProfilerEnabled())
    if (Error E = timeTraceProfilerWrite(OptFlags::get().TimeTraceFile, "-"))
      errs() << toString(std::move(E)) << "\n";
  bool PrintsReports = wantsStream() || !Trace;
  if (PrintsReports) {
    // As at opt's exit, LLVM's stream is flushed before the C library's.
    outs().flush();
    fflush(stdout);
    printStatistics(Trace ? &Trace->Statistics : nullptr);
    compat::printDebugCounters(errs());
  }
  S.exitIfErrorWasReported();
  if (!Trace && !Self.Crash->StreamsMerged)
    if (std::string Text = wantsStream() ? takeAllErrors() : takePrinted();
        !Text.empty())
      send("printed", json::Object{{"text", text(Text)}});
  S.CloseRemarksFile();
  sendTempFiles();
  for (json::Value &Refusal : takeRefusals())
    send("refused", std::move(Refusal));
  if (WantsModule || wantsStream())
    sendWithPayload("output", WantsModule ? ModuleText : wholeStream(Self));
  passlens::finish("done");
}
