#include "audit/Blame.h"
#include "process/Death.h"

using namespace passlens;

static constexpr size_t MaxProblemsPerReport = 8;
/// Describing a finding numbers the whole module.
static constexpr unsigned MaxFindingsOfKind = 64;

std::optional<unsigned> Blame::report(unsigned RunId,
                                      ArrayRef<Problem> Problems) {
  std::optional<unsigned> First;
  Describer Describe(Trace.M, &Trace.Input, Replay.placesBefore(RunId));
  for (const Problem &P : Problems.take_front(MaxProblemsPerReport)) {
    if (++FindingsOfKind[P.Kind] > MaxFindingsOfKind)
      continue;
    json::Object Described{{"kind", P.Kind}, {"detail", text(P.Detail)}};
    survives([&] { Described = Describe.problem(P); });
    send("finding",
         json::Object{{"run", RunId}, {"problem", std::move(Described)}});
    First = First.value_or(Findings);
    ++Findings;
  }
  return First;
}

void Blame::invalid(std::optional<unsigned> RunId, const Function *F,
                    ArrayRef<Problem> Problems) {
  Damage D{Damage::InvalidIR, F, std::nullopt};
  if (isMisled())
    D.Finding = Excuses.back()->Finding;
  else if (RunId)
    D.Finding = report(*RunId, Problems);
  Damages.push_back(D);
}

void Blame::stale(unsigned RunId, const Function *F, StringRef Analysis,
                  const void *UnitKey, Mismatch M) {
  Damage D{Damage::StaleResult,
           F,
           std::nullopt,
           Analysis,
           UnitKey,
           Lives->serialOf(Analysis, UnitKey)};
  D.Finding =
      isMisled()
          ? Excuses.back()->Finding
          : report(
                RunId,
                Problem{"stale_analysis", M.Detail, F, M.Subjects, {Analysis}});
  Damages.push_back(D);
}

void Blame::auditFailed(unsigned RunId, StringRef Analysis, StringRef Reason,
                        StringRef Obstacle) {
  if (!isMisled() && FailedAudits.insert(Analysis).second)
    send("audit_failed", json::Object{{"run", RunId},
                                      {"analysis", text(Analysis)},
                                      {"obstacle", Obstacle},
                                      {"reason", text(Reason)}});
}

void Blame::mended(const Function *F) {
  erase_if(Damages, [&](const Damage &D) {
    return D.Kind == Damage::InvalidIR && D.F == F;
  });
}

bool Blame::stands(const Damage &D) const {
  if (D.Kind == Damage::InvalidIR)
    return !D.F || Trace.Tracker.knows(D.F);
  return D.Serial && Lives->serialOf(D.Analysis, D.UnitKey) == D.Serial;
}

bool Blame::isInvalid(const Function *F) const {
  return any_of(Damages, [&](const Damage &D) {
    return D.Kind == Damage::InvalidIR && D.F == F;
  });
}

bool Blame::isStale(StringRef Analysis, const void *UnitKey) const {
  return any_of(Damages, [&](const Damage &D) {
    return D.Analysis == Analysis && D.UnitKey == UnitKey && stands(D);
  });
}

const Damage *Blame::affecting(const Run &R, bool MisleadingOnly) const {
  for (const Damage &D : Damages) {
    // Invalid IR spreads, as by inlining. A function's results stay with it.
    bool InReach =
        R.Unit.F ? D.F == R.Unit.F
                 : R.Nodes.empty() || D.Kind == Damage::InvalidIR || !D.F ||
                       any_of(R.Nodes, [&](const LazyCallGraph::Node *N) {
                         return !N->isDead() && &N->getFunction() == D.F;
                       });
    bool Misleads = D.Kind == Damage::InvalidIR ||
                    is_contained({"domtree", "postdomtree", "loops",
                                  "memoryssa", "scalar-evolution"},
                                 D.Analysis);
    if (InReach && (Misleads || !MisleadingOnly))
      return &D;
  }
  return nullptr;
}

void Blame::runBegins(const Run &R) {
  erase_if(Damages, [&](const Damage &D) { return !stands(D); });
  const Damage *Excuse = affecting(R, /*MisleadingOnly=*/true);
  Excuses.push_back(Excuse ? std::optional(*Excuse) : std::nullopt);
}

void Blame::runEnds() { Excuses.pop_back(); }

void Blame::warnOfDeath(const Run *R) const {
  std::optional<unsigned> Culprit = Doom;
  for (const Damage &D : Damages)
    if (!Culprit && !R && D.Kind == Damage::InvalidIR)
      Culprit = D.Finding;
  if (const Damage *D = R ? affecting(*R, /*MisleadingOnly=*/false) : nullptr)
    Culprit = Culprit ? Culprit : D->Finding;
  Self.Box->VictimOf = Culprit ? *Culprit + 1 : 0;
}
