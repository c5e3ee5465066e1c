// Checks each pass run for invalid IR and unreported changes.

#include "audit/Auditor.h"
#include "audit/DescribeChange.h"
#include "process/Crash.h"

using namespace passlens;

Auditor::Auditor(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                 PassEnv *Env, const AnalysisCacheTracker *CacheTracker,
                 const SnapshotObserver &Replay, bool InputMayBeInvalid,
                 MachineVerification VerifiesMachineCode, AuditShare Share,
                 AnalysisAuditor::ExtraAudit AuditMore)
    : Trace(Trace), Replay(Replay), Findings(Trace, CacheTracker, Replay),
      Verifier(Trace.M) {
  if (Env)
    Caches.emplace(Trace, *Env, *CacheTracker, Library, Findings, AuditMore);
  else
    LegacyCaches.emplace(Library, Findings);
  if (Trace.Machine)
    Machine.emplace(Trace, Findings, VerifiesMachineCode, Share);
  // No pass is blamed for IR that was invalid in the input.
  if (InputMayBeInvalid) {
    for (Function &F : Trace.M)
      verify(std::nullopt, F);
    if (Verifier.mayHaveInvalidGlobals())
      Findings.reportInvalid(std::nullopt, nullptr, {});
  }
}

bool Auditor::isAudited(const PassRun &R) const {
  return !Replay.isReplay() || Replay.positionsBefore(R.Id);
}

void Auditor::verify(std::optional<unsigned> RunId, Function &F) {
  if (Trace.passes("verifier", F, [&] { return !Verifier.mayBeInvalid(F); }))
    return Findings.markValid(&F);
  if (Findings.isInvalid(&F))
    return;
  std::vector<Problem> Problems;
  if (!runSafely([&] { Problems = explainInvalid(F); })) {
    // The crash may be in explainInvalid, so LLVM's verifier is run alone.
    bool Broken = false;
    if (!runSafely([&] { Broken = verifyFunction(F); }))
      Problems = {{"verifier", "The verifier crashes on this function", &F}};
    else if (Broken)
      Problems = {{"verifier", "The verifier rejects this function", &F}};
  }
  if (!Problems.empty())
    Findings.reportInvalid(RunId, &F, Problems);
}

void Auditor::verify(std::optional<unsigned> RunId, const Change &C) {
  // A replay has not verified the function before this run.
  if (C.InBlocks && !Replay.isReplay() && !Findings.isInvalid(C.F) &&
      Trace.passes("changed blocks", *C.F,
                   [&] { return Verifier.isStillValid(*C.F, *C.InBlocks); }))
    VerifiedInPart = C.F;
  else if (C.F)
    verify(RunId, *C.F);
}

/// Verifies the IR outside the functions that R changed.
void Auditor::verifyRest(const PassRun &R, const ChangeSet &Own) {
  bool ChangedGlobals =
      any_of(Own.Changes, [](const Change &C) { return !C.F; });
  bool Everything =
      (Trace.Thorough && (R.ReportedChange || !Own.Changes.empty())) ||
      (ChangedGlobals && Trace.Tracker.isSmall());
  if (Everything)
    for (Function &F : Trace.M)
      verify(R.Id, F);
  if (Findings.isInvalid(nullptr))
    return;
  bool Suspect = false;
  runSafely([&] {
    Suspect = Everything ? verifyModule(Trace.M)
                         : ChangedGlobals && Verifier.mayHaveInvalidGlobals();
  });
  std::vector<Problem> Problems;
  if (Suspect)
    runSafely([&] { Problems = explainInvalid(Trace.M); });
  erase_if(Problems,
           [&](const Problem &P) { return P.F && Findings.isInvalid(P.F); });
  if (!Problems.empty())
    Findings.reportInvalid(R.Id, Problems.front().F, Problems);
}

void Auditor::checkUnreportedChange(const PassRun &R, const ChangeSet &Own) {
  // Passes that a flag adds, such as debugify, hide their changes on purpose.
  if (R.ReportedChange || R.HasChildren ||
      (R.Pass->Element == NoElement && R.Pass->Role == Role::Implicit))
    return;
  const Change *Worst = nullptr;
  for (const Change &C : Own.Changes)
    if (C.Extent > (Worst ? Worst->Extent : Extent::None))
      Worst = &C;
  if (!Worst)
    return;
  Mismatch M{"changed the IR"};
  runSafely([&] { M = describeChange(*Worst); });
  StringRef Kind = Worst->Extent == Extent::Structural ? "unreported_change"
                                                       : "unreported_detail";
  Findings.report(R.Id, Problem{Kind, M.Detail, Worst->F, M.Sites});
}

void Auditor::runBegins(PassRun &R, const ChangeSet &Unattributed) {
  // A pass that runs other passes is blamed for the changes it made itself.
  bool ByParent =
      R.Parent && !R.Parent->Pass->IsAdaptor && !Trace.ChangesBetweenRuns;
  if (!Replay.isReplay())
    for (const Change &C : Unattributed.Changes)
      verify(ByParent ? std::optional(R.Parent->Id) : std::nullopt, C);
  Findings.runBegins(R);
  if (Caches)
    Caches->runBegins(R);
  else
    LegacyCaches->runBegins(R);
  if (Machine)
    Machine->runBegins(R);
  Findings.updateCrashContext(&R);
}

void Auditor::runEnds(PassRun &R, const ChangeSet &Own) {
  if (isAudited(R)) {
    // A change that only an adaptor sees was made by some nested pass outside
    // its own unit, so no pass is named.
    std::optional<unsigned> Author =
        R.ownsChanges() ? std::optional(R.Id) : std::nullopt;
    for (const Change &C : Own.Changes)
      verify(Author, C);
    // A later LLVM may have a new rule that spans blocks. If that fails here,
    // no pass is named, and the job is repeated with thorough audits.
    if (!R.Unit.L && VerifiedInPart)
      verify(std::nullopt, *std::exchange(VerifiedInPart, nullptr));
    if (Author)
      verifyRest(R, Own);
    checkUnreportedChange(R, Own);
    if (Caches)
      Caches->runEnds(R, Own);
    else
      LegacyCaches->runEnds(R, Own);
  }
  // The verifier that finds a fault may come some runs after the one at fault.
  if (Machine)
    Machine->runEnds(R, Own);
  Findings.runEnds();
  Findings.updateCrashContext(R.Parent);
}

void Auditor::loopNestPassed(PassRun &R, const LoopNest &Nest) {
  if (!Replay.isReplay())
    Caches->loopNestPassed(R, Nest);
}
