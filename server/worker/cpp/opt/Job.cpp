#include "opt/Job.h"
#include "audit/Auditor.h"
#include "compat/Driver.h"
#include "inspect/Fates.h"
#include "inspect/Remarks.h"
#include "opt/Flags.h"
#include "polly/Polly.h"
#include "process/Capture.h"
#include "process/Files.h"
#include "process/Scratch.h"
#include "trace/LoopWatch.h"
#include "llvm/Support/TimeProfiler.h"

using namespace passlens;

void passlens::runJob(Session &S, const json::Object &Fields) {
  if (!S.M)
    reject("request", "there is no valid module to run on");
  const Flags &F = Flags::get();
  if (!F.LegacyPasses.empty() && !stringField(Fields, "pipeline").empty())
    F.rejectLegacySpelling();
  if (const json::Object *Follow = Fields.getObject("follow"))
    if (boolField(*Follow, "number_lines"))
      numberLines(*S.M, followedFunctions(*S.M, *Follow));
  Job J(S, Fields);
  if (F.usesLegacyManager())
    runLegacyPasses(J);
  runPipeline(J);
}

Job::Job(Session &S, const json::Object &Fields) : S(S), Fields(Fields) {
  std::string Output = stringField(Fields, "output");
  WantsModule = Output == "module";
  chooseStream(Output);
  // In a fork, what loading printed has stayed with the parent.
  if (Output == "merged" && wholeStream(Self).empty()) {
    errs() << S.Printed;
    takePrinted();
  }
  if (const Flags &F = Flags::get(); F.TimeTrace && !timeTraceProfilerEnabled())
    timeTraceProfilerInitialize(F.TimeTraceGrain, "opt");
  setTimeout(Fields.getInteger("timeout_ms").value_or(0));
}

void Job::watch(Tracer &Trace, Managers *Real, const Ledger *Lives) const {
  const Flags &F = Flags::get();
  Trace.ChangesBetweenRuns = Real && (F.DebugifyEach || F.CheckDebugInfoEach);
  // Observers hear in this order. The auditor needs the snapshot of a run to be
  // open still when the run ends.
  auto Replay = std::make_unique<Snapshots>(*S.M, Fields);
  std::string Watch = stringField(Fields, "watch");
  Trace.Thorough = Watch == "thorough";
  if (Watch == "audit" || Trace.Thorough)
    Trace.observe(std::make_unique<Auditor>(Trace, S, Real, Lives, *Replay));
  // A debugger would follow the copies that watching Polly makes.
  if (Watch != "trace" && !Replay->isReplay() &&
      !Fields.getInteger("break_before"))
    watchPolly(Trace, S, Real);
  Trace.observe(std::move(Replay));
  if (Real)
    Trace.observe(std::make_unique<LoopWatch>(Trace.Log, Real->FAM));
  if (const json::Object *Follow = Fields.getObject("follow")) {
    std::vector<Function *> Followed = followedFunctions(*S.M, *Follow);
    Trace.observe(std::make_unique<Fates>(Trace, Followed));
    collectRemarks(Trace, Followed);
  }
  if (std::optional<int64_t> RunId = Fields.getInteger("break_before"))
    Trace.observe(std::make_unique<Breakpoint>(*RunId));
}

Job::Format Job::format() const {
  const Flags &F = Flags::get();
  if (WantsModule)
    return Format::Text;
  if (!wantsStream() || F.NoOutput)
    return Format::None;
  return F.Assembly ? Format::Text : Format::Bitcode;
}

raw_ostream &Job::output() {
  if (WantsModule)
    return ModuleStream;
  return boolField(Fields, "module_to_file") ? nulls() : outs();
}

void Job::finish(Tracer *Trace) {
  setTimeout(0);
  if (timeTraceProfilerEnabled())
    if (Error E = timeTraceProfilerWrite(Flags::get().TimeTraceFile, "-"))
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
  if (!Trace && !Self.Box->StreamsMerged)
    if (std::string Text = wantsStream() ? takeAllErrors() : takePrinted();
        !Text.empty())
      send("printed", json::Object{{"text", text(Text)}});
  S.CloseRemarksFile();
  sendScratchFiles();
  for (json::Value &Refusal : takeRefusals())
    send("refused", std::move(Refusal));
  if (WantsModule || wantsStream())
    sendWithPayload("output", WantsModule ? ModuleText : wholeStream(Self));
  passlens::finish("done");
}
