#include "audit/KeptByPrinter.h"
#include "process/Capture.h"
#include "process/Children.h"
#include <iostream>

using namespace passlens;

/// All that has gone to either standard stream since the last call.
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
  // A printer may show only what is cached.
  std::string Text = inAdaptors(A.Printer->Name, A.Printer->Level, In);
  if (A.CanBeRequired)
    Text = inAdaptors("require<" + A.Name + ">", A.Level, In) + "," + Text;
  if (In == Level::Function) {
    FunctionPassManager FPM;
    cantFail(Real.PB.parsePassPipeline(FPM, Text));
    FPM.run(*F, Real.FAM);
  } else {
    ModulePassManager MPM;
    cantFail(Real.PB.parsePassPipeline(MPM, Text));
    MPM.run(M, Real.MAM);
  }
}

void PluginAnalysisAuditor::forgetResults(const Unit &U) {
  if (U.L)
    Real.LAM.clear(*U.L, U.Name);
  else if (U.F)
    Real.FAM.clear(*U.F, U.Name);
  else if (U.C)
    Real.CGAM.clear(*U.C, U.Name);
  else
    Real.MAM.clear(M, U.Name);
}

std::optional<Printout> PluginAnalysisAuditor::print(const PluginAnalysis &A,
                                                     const Run &R,
                                                     const Unit &U,
                                                     Result Which) {
  // A printer fills the caches, and a stale result can crash it.
  CopyReport Report = runInCopy([&] {
    // Neither the tracer nor a flag such as -print-after-all is to see it run.
    std::destroy_at(&Real.PIC);
    new (&Real.PIC) PassInstrumentationCallbacks;
    // LLVM applies a loop pass's claim only after the run has ended.
    if (R.Unit.L)
      Real.LAM.invalidate(*R.Unit.L, *R.Claim);
    if (Which == Result::FreshAgain) {
      forgetResults(U);
      runPrinter(A, U.F);
    }
    if (Which != Result::Kept)
      forgetResults(U);
    takeBothStreams();
    runPrinter(A, U.F);
    send("printed", json::Object{{"text", text(takeBothStreams())}});
  });
  if (!Report.Finished)
    return std::nullopt;
  return Printout(stringField(Report.find("printed"), "text"));
}

MaybeMismatch PluginAnalysisAuditor::compare(const PluginAnalysis &A,
                                             const Run &R, unsigned Culprit,
                                             const Unit &U) {
  std::optional<Printout> Fresh = print(A, R, U, Result::Fresh);
  if (!Fresh) {
    Findings.auditFailed(Culprit, Real.nameOfClass(A.Class), "",
                         "printer_fails");
    return std::nullopt;
  }
  std::optional<Printout> Kept = print(A, R, U, Result::Kept);
  std::string Printer = "`" + A.Printer->Name + "`";
  if (!Kept)
    return Mismatch{"crashes its printer " + Printer +
                    ", which a fresh result does not"};
  if (*Kept == *Fresh)
    return std::nullopt;

  // A line that differs between two fresh results, such as a time or a serial
  // number, is no evidence.
  std::optional<Printout> Again = print(A, R, U, Result::FreshAgain);
  bool IsSteady = Again && *Again == *Fresh;
  std::optional<std::string> Extra;
  if (IsSteady)
    Extra = Kept->firstLineMissingFrom(*Fresh);
  else
    Fresh->keepCommonLines(Again.value_or(Printout("")));
  std::optional<std::string> Missing = Fresh->firstLineMissingFrom(*Kept);
  std::string Start = "differs from a fresh result: " + Printer;
  if (Extra && Missing)
    return Mismatch{Start + " prints \"" + *Extra + "\" instead of \"" +
                    *Missing + "\""};
  if (Extra)
    return Mismatch{Start + " still prints \"" + *Extra + "\""};
  if (Missing)
    return Mismatch{Start + " does not print \"" + *Missing + "\""};
  Findings.auditFailed(Culprit, Real.nameOfClass(A.Class), "",
                       "printer_varies");
  return std::nullopt;
}

void PluginAnalysisAuditor::audit(const Run &R, unsigned Culprit,
                                  const Unit &U) {
  for (const PluginAnalysis &A : Inventory::get().Analyses) {
    StringRef Name = Real.nameOfClass(A.Class);
    bool IsAboutToGo = U.L && U.L == R.Unit.L && !R.Verdict->keeps(Name);
    if (A.Level != U.Level || !Lives.serialOf(Name, U.Key) || IsAboutToGo ||
        Findings.isStale(Name, U.Key))
      continue;
    if (!A.Printer)
      Findings.auditFailed(Culprit, Real.nameOfClass(A.Class), "",
                           "no_printer");
    else if (MaybeMismatch Difference = compare(A, R, Culprit, U))
      Findings.stale(Culprit, U.F, Name, U.Key, std::move(*Difference));
  }
}
