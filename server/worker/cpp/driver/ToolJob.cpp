// Starts a job, attaches its observers and sends its output.

#include "driver/ToolJob.h"
#include "audit/Auditor.h"
#include "audit/DropAuditor.h"
#include "audit/MiscompileAuditor.h"
#include "compat/Opt.h"
#include "driver/ToolFlags.h"
#include "inspect/InstructionTracker.h"
#include "inspect/Remarks.h"
#include "polly/Polly.h"
#include "process/FileAccess.h"
#include "process/OutputCapture.h"
#include "process/TempFiles.h"
#include "trace/LoopObserver.h"
#include "trace/StateObserver.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/TimeProfiler.h"

using namespace passlens;

ToolJob::ToolJob(LoadedModule &S, const json::Object &Fields)
    : S(S), Fields(Fields) {
  if (const json::Object *Follow = Fields.getObject("follow"))
    if (boolField(*Follow, "number_lines"))
      numberLines(*S.M, followedFunctions(*S.M, *Follow));
  SendsArrays = !boolField(Fields, "omits_runs");
  std::string Output = stringField(Fields, "output");
  WantsModule = Output == "module";
  chooseStream(Output);
  // The output of loading was captured in the parent, so a fork repeats it.
  if (Output == "merged" && wholeStream(Self).empty()) {
    errs() << S.Printed;
    takePrinted();
  }
  if (const ToolFlags &F = ToolFlags::get();
      F.TimeTrace && !timeTraceProfilerEnabled())
    timeTraceProfilerInitialize(F.TimeTraceGrain, S.toolName());
  setTimeout(Fields.getInteger("timeout_ms").value_or(0));
}

void ToolJob::addObservers(Tracer &Trace, PassEnv *Env,
                           const AnalysisCacheTracker *CacheTracker) {
  // Observers are notified in this order. The auditor needs a pass run's
  // snapshot to be still open when that run ends.
  auto Replay = std::make_unique<SnapshotObserver>(Trace, Fields);
  Trace.Thorough = stringField(Fields, "watch") == "thorough";
  AuditShare Share = StringSwitch<AuditShare>(stringField(Fields, "share"))
                         .Case("main", AuditShare::Main)
                         .Case("machine_code", AuditShare::MachineCode)
                         .Default(AuditShare::Whole);
  if (Share == AuditShare::MachineCode)
    Trace.IgnoresChanges = [](const PassInstance &) { return true; };
  // A debugger would follow the fork, and llc's audits have their own shares.
  Trace.MayRunAhead = isAudited() && !Trace.Thorough && !Replay->isReplay() &&
                      !Fields.getInteger("break_before") && !Trace.Machine;
  if (isAudited())
    Trace.observe(std::make_unique<Auditor>(
        Trace, *S.Library, Env, CacheTracker, *Replay,
        ToolFlags::get().NoVerify || !S.UpgradesDebugInfo, VerifiesMachineCode,
        Share, auditPolly));
  if (isAudited() && !Replay->isReplay())
    Trace.observe(std::make_unique<DropCounter>());
  if (boolField(Fields, "hash_states") && !Trace.IgnoresChanges)
    Trace.observe(std::make_unique<StateObserver>(Trace));
  addOwnObservers(Trace, Env, Replay->isReplay());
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
    Trace.IgnoresChanges = [Search = Miscompiles](const PassInstance &Pass) {
      return !Search->needsChangesOf(Pass);
    };
    Trace.observe(std::move(Owned));
  }
  // This one changes the IR, so the observers that read it come before it.
  if (std::optional<StringRef> What = Fields.getString("find_drops"))
    Trace.observe(std::make_unique<DropAuditor>(Trace, *What == "weights"));
  if (std::optional<int64_t> RunId = Fields.getInteger("break_before"))
    Trace.observe(std::make_unique<BreakpointObserver>(Trace, *RunId));
}

void ToolJob::finish(Tracer *Trace) {
  setTimeout(0);
  if (Miscompiles)
    Miscompiles->report();
  if (timeTraceProfilerEnabled())
    if (Error E = timeTraceProfilerWrite(ToolFlags::get().TimeTraceFile, "-"))
      errs() << toString(std::move(E)) << "\n";
  bool PrintsReports = wantsStream() || !Trace;
  if (PrintsReports) {
    // As at the tool's exit, LLVM's stream is flushed before the C library's.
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
