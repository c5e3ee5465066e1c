// Sends findings, and tracks which earlier fault explains a later one.

#include "audit/FindingReporter.h"
#include "process/Crash.h"

using namespace passlens;

static constexpr size_t MaxProblemsPerReport = 8;
/// Findings are limited because describing one numbers the whole module.
static constexpr unsigned MaxFindingsOfKind = 64;

std::optional<unsigned> FindingReporter::report(unsigned RunId,
                                                ArrayRef<Problem> Problems) {
  std::optional<unsigned> First;
  ProblemSerializer Describe(Trace.M, &Trace.Input,
                             Replay.positionsBefore(RunId));
  for (const Problem &P : Problems.take_front(MaxProblemsPerReport)) {
    if (++FindingsOfKind[P.Kind] > MaxFindingsOfKind)
      continue;
    json::Object Described{{"kind", P.Kind}, {"detail", text(P.Detail)}};
    runSafely([&] { Described = Describe.problem(P); });
    send("finding",
         json::Object{{"run", RunId}, {"problem", std::move(Described)}});
    First = First.value_or(Findings);
    ++Findings;
  }
  return First;
}

void FindingReporter::reportInvalid(std::optional<unsigned> RunId,
                                    const Function *F,
                                    ArrayRef<Problem> Problems) {
  KnownFault D{KnownFault::InvalidIR, F, std::nullopt};
  if (hasInheritedFault())
    D.Finding = InheritedFaults.back()->Finding;
  else if (RunId)
    D.Finding = report(*RunId, Problems);
  Faults.push_back(D);
}

void FindingReporter::reportStale(unsigned RunId, const Function *F,
                                  StringRef Analysis, const void *UnitKey,
                                  Mismatch M) {
  KnownFault D{KnownFault::StaleResult,
               F,
               std::nullopt,
               Analysis,
               UnitKey,
               CacheTracker ? CacheTracker->serialOf(Analysis, UnitKey) : 0};
  D.Finding =
      hasInheritedFault()
          ? InheritedFaults.back()->Finding
          : report(RunId,
                   Problem{"stale_analysis", M.Detail, F, M.Sites, {Analysis}});
  Faults.push_back(D);
}

bool FindingReporter::verifyResult(unsigned Culprit, const Function *F,
                                   StringRef Analysis, const void *UnitKey,
                                   function_ref<MaybeMismatch()> Check) {
  if (isStale(Analysis, UnitKey))
    return false;
  MaybeMismatch M;
  if (std::optional<std::string> Crash = catchCrash([&] { M = Check(); })) {
    auditFailed(Culprit, Analysis, *Crash);
    return false;
  }
  if (M)
    reportStale(Culprit, F, Analysis, UnitKey, std::move(*M));
  return !M;
}

bool FindingReporter::verifyResult(unsigned Culprit, const Function &F,
                                   StringRef Analysis,
                                   function_ref<MaybeMismatch()> Check) {
  auto Verify = [&] { return verifyResult(Culprit, &F, Analysis, &F, Check); };
  // Only of a run's own function does the fork surely know the earlier state.
  return Trace.innermost()->Unit.F ? Trace.passes(Analysis, F, Verify)
                                   : Verify();
}

void FindingReporter::auditFailed(unsigned RunId, StringRef Analysis,
                                  StringRef Reason, StringRef Failure) {
  if (!hasInheritedFault() && FailedAudits.insert(Analysis).second)
    send("audit_failed", json::Object{{"run", RunId},
                                      {"analysis", text(Analysis)},
                                      {"failure", Failure},
                                      {"reason", text(Reason)}});
}

void FindingReporter::markValid(const Function *F) {
  erase_if(Faults, [&](const KnownFault &D) {
    return D.Kind == KnownFault::InvalidIR && D.F == F;
  });
}

void FindingReporter::markInvalidated(StringRef Analysis, const Function *F) {
  erase_if(Faults, [&](const KnownFault &D) {
    return D.Analysis == Analysis && D.F == F;
  });
}

bool FindingReporter::stillHolds(const KnownFault &D) const {
  if (D.Kind == KnownFault::InvalidIR)
    return !D.F || Trace.Tracker.knows(D.F);
  return !CacheTracker || (D.Serial && CacheTracker->serialOf(
                                           D.Analysis, D.UnitKey) == D.Serial);
}

bool FindingReporter::isInvalid(const Function *F) const {
  return any_of(Faults, [&](const KnownFault &D) {
    return D.Kind == KnownFault::InvalidIR && D.F == F;
  });
}

bool FindingReporter::isStale(StringRef Analysis, const void *UnitKey) const {
  return any_of(Faults, [&](const KnownFault &D) {
    return D.Analysis == Analysis && D.UnitKey == UnitKey && stillHolds(D);
  });
}

const KnownFault *FindingReporter::affecting(const PassRun &R,
                                             bool MisleadingOnly) const {
  for (const KnownFault &D : Faults) {
    // Invalid IR can spread to other functions, for example by inlining. A
    // stale result affects only its own function.
    bool InReach =
        R.Unit.F ? D.F == R.Unit.F
                 : R.Nodes.empty() || D.Kind == KnownFault::InvalidIR || !D.F ||
                       any_of(R.Nodes, [&](const LazyCallGraph::Node *N) {
                         return !N->isDead() && &N->getFunction() == D.F;
                       });
    bool Misleads = D.Kind == KnownFault::InvalidIR ||
                    is_contained({"domtree", "postdomtree", "loops",
                                  "memoryssa", "scalar-evolution"},
                                 D.Analysis);
    if (InReach && (Misleads || !MisleadingOnly))
      return &D;
  }
  return nullptr;
}

void FindingReporter::runBegins(const PassRun &R) {
  erase_if(Faults, [&](const KnownFault &D) { return !stillHolds(D); });
  const KnownFault *Inherited = affecting(R, /*MisleadingOnly=*/true);
  InheritedFaults.push_back(Inherited ? std::optional(*Inherited)
                                      : std::nullopt);
}

void FindingReporter::runEnds() { InheritedFaults.pop_back(); }

void FindingReporter::updateCrashContext(const PassRun *R) const {
  std::optional<unsigned> Culprit = FatalFinding;
  for (const KnownFault &D : Faults)
    if (!Culprit && !R && D.Kind == KnownFault::InvalidIR)
      Culprit = D.Finding;
  if (const KnownFault *D =
          R ? affecting(*R, /*MisleadingOnly=*/false) : nullptr)
    Culprit = Culprit ? Culprit : D->Finding;
  Self.Crash->CausedByFinding = Culprit ? *Culprit + 1 : 0;
}
