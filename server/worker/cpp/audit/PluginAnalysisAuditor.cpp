// Verifies a plugin's cached analysis by running its printer in forks.

#include "audit/PluginAnalysisAuditor.h"
#include "process/Fork.h"
#include "process/OutputCapture.h"
#include <iostream>

using namespace passlens;

/// Returns what both standard streams have received since the last call.
static std::string takeBothStreams() {
  static size_t Taken[2];
  outs().flush();
  dbgs().flush();
  std::cout.flush();
  fflush(stdout);
  std::string Text;
  for (auto [FD, From] :
       {std::pair(Self.Out, &Taken[0]), {Self.Err, &Taken[1]}}) {
    std::string Part = tailOf(FD, *From, std::string::npos);
    *From += Part.size();
    Text += Part + "\n";
  }
  return Text;
}

void PluginAnalysisAuditor::runPrinter(const PluginAnalysis &A, Function *F) {
  Level In = F && std::min(A.Level, A.Printer->Level) >= Level::Function
                 ? Level::Function
                 : Level::Module;
  // Some printers show only a result that is already cached.
  std::string Text = wrapInAdaptors(A.Printer->Name, A.Printer->Level, In);
  if (A.CanBeRequired)
    Text = wrapInAdaptors("require<" + A.Name + ">", A.Level, In) + "," + Text;
  if (In == Level::Function) {
    FunctionPassManager FPM;
    cantFail(Env.PB.parsePassPipeline(FPM, Text));
    FPM.run(*F, Env.FAM);
  } else {
    ModulePassManager MPM;
    cantFail(Env.PB.parsePassPipeline(MPM, Text));
    MPM.run(M, Env.MAM);
  }
}

void PluginAnalysisAuditor::forgetResults(const IRUnit &U) {
  if (U.L)
    Env.LAM.clear(*U.L, U.Name);
  else if (U.F)
    Env.FAM.clear(*U.F, U.Name);
  else if (U.C)
    Env.CGAM.clear(*U.C, U.Name);
  else
    Env.MAM.clear(M, U.Name);
}

std::optional<PrinterOutput>
PluginAnalysisAuditor::print(const PluginAnalysis &A, const PassRun &R,
                             const IRUnit &U, Result Which) {
  // A printer fills the caches and may crash, so it runs in a fork.
  ForkResult Report = runInFork([&] {
    // Neither the tracer nor a flag such as -print-after-all may see it run.
    std::destroy_at(&Env.PIC);
    new (&Env.PIC) PassInstrumentationCallbacks;
    // LLVM invalidates a loop's results only after the pass run has ended.
    if (R.Unit.L)
      Env.LAM.invalidate(*R.Unit.L, *R.PA);
    if (Which == Result::RecomputedAgain) {
      forgetResults(U);
      runPrinter(A, U.F);
    }
    if (Which != Result::Cached)
      forgetResults(U);
    takeBothStreams();
    runPrinter(A, U.F);
    send("printed", json::Object{{"text", text(takeBothStreams())}});
  });
  if (!Report.Finished)
    return std::nullopt;
  return PrinterOutput(stringField(Report.find("printed"), "text"));
}

MaybeMismatch PluginAnalysisAuditor::compare(const PluginAnalysis &A,
                                             const PassRun &R, unsigned Culprit,
                                             const IRUnit &U) {
  std::optional<PrinterOutput> Recomputed = print(A, R, U, Result::Recomputed);
  if (!Recomputed) {
    Findings.auditFailed(Culprit, Env.nameOfClass(A.Class), "",
                         "printer_fails");
    return std::nullopt;
  }
  std::optional<PrinterOutput> Cached = print(A, R, U, Result::Cached);
  std::string Printer = "`" + A.Printer->Name + "`";
  if (!Cached)
    return Mismatch{"crashes its printer " + Printer +
                    ", which a recomputed result does not"};
  if (*Cached == *Recomputed)
    return std::nullopt;

  // Lines that differ between two recomputed results, such as times, are noise.
  std::optional<PrinterOutput> Again = print(A, R, U, Result::RecomputedAgain);
  bool IsSteady = Again && *Again == *Recomputed;
  std::optional<std::string> Extra;
  if (IsSteady)
    Extra = Cached->firstLineMissingFrom(*Recomputed);
  else
    Recomputed->keepCommonLines(Again.value_or(PrinterOutput("")));
  std::optional<std::string> Missing =
      Recomputed->firstLineMissingFrom(*Cached);
  std::string Start = "differs from a recomputed result: " + Printer;
  if (Extra && Missing)
    return Mismatch{Start + " prints \"" + *Extra +
                    "\" for the cached one and \"" + *Missing +
                    "\" for the recomputed one"};
  if (Extra)
    return Mismatch{Start + " prints \"" + *Extra +
                    "\" only for the cached one"};
  if (Missing)
    return Mismatch{Start + " prints \"" + *Missing +
                    "\" only for the recomputed one"};
  Findings.auditFailed(Culprit, Env.nameOfClass(A.Class), "", "printer_varies");
  return std::nullopt;
}

void PluginAnalysisAuditor::audit(const PassRun &R, unsigned Culprit,
                                  const IRUnit &U) {
  for (const PluginAnalysis &A : PluginRegistry::get().Analyses) {
    StringRef Name = Env.nameOfClass(A.Class);
    bool IsAboutToGo = U.L && U.L == R.Unit.L && !R.Preserved->preserves(Name);
    if (A.Level != U.Level || !CacheTracker.serialOf(Name, U.Key) ||
        IsAboutToGo || Findings.isStale(Name, U.Key))
      continue;
    if (!A.Printer)
      Findings.auditFailed(Culprit, Env.nameOfClass(A.Class), "", "no_printer");
    else if (MaybeMismatch Difference = compare(A, R, Culprit, U))
      Findings.reportStale(Culprit, U.F, Name, U.Key, std::move(*Difference));
  }
}
