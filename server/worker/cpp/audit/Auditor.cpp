#include "audit/Auditor.h"
#include "audit/Differences.h"
#include "opt/Flags.h"
#include "process/Death.h"
#include "llvm/IR/Verifier.h"

using namespace passlens;

Auditor::Auditor(Tracer &Trace, const Session &S, Managers *Real,
                 const Ledger *Lives, const Snapshots &Replay)
    : Trace(Trace), Replay(Replay), Findings(Trace, Lives, Replay),
      Quick(Trace.M) {
  if (Real)
    Caches.emplace(Trace, *Real, *Lives, *S.Library, Findings);
  // No pass is blamed for what was wrong from the start.
  if (Flags::get().NoVerify || Flags::get().NoDebugUpgrade) {
    for (Function &F : Trace.M)
      verify(std::nullopt, F);
    if (Quick.suspectsGlobals())
      Findings.invalid(std::nullopt, nullptr, {});
  }
}

bool Auditor::isAudited(const Run &R) const {
  return !Replay.isReplay() || Replay.placesBefore(R.Id);
}

void Auditor::verify(std::optional<unsigned> RunId, Function &F) {
  if (!Quick.suspects(F))
    return Findings.mended(&F);
  if (Findings.isInvalid(&F))
    return;
  std::vector<Problem> Problems;
  if (!survives([&] { Problems = explainInvalid(F); })) {
    // The crash may have been ours, so LLVM's verifier is asked on its own.
    bool Broken = false;
    if (!survives([&] { Broken = verifyFunction(F); }))
      Problems = {{"verifier", "The verifier crashes on this function", &F}};
    else if (Broken)
      Problems = {{"verifier", "The verifier rejects this function", &F}};
  }
  if (!Problems.empty())
    Findings.invalid(RunId, &F, Problems);
}

/// What lies outside the functions that the run changed.
void Auditor::verifyRest(const Run &R, const ChangeSet &Own) {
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
  survives([&] {
    Suspect = Everything ? verifyModule(Trace.M)
                         : ChangedGlobals && Quick.suspectsGlobals();
  });
  std::vector<Problem> Problems;
  if (Suspect)
    survives([&] { Problems = explainInvalid(Trace.M); });
  erase_if(Problems,
           [&](const Problem &P) { return P.F && Findings.isInvalid(P.F); });
  if (!Problems.empty())
    Findings.invalid(R.Id, Problems.front().F, Problems);
}

void Auditor::checkReport(const Run &R, const ChangeSet &Own) {
  // What a flag added, such as debugify, keeps its changes quiet on purpose.
  if (R.ReportedChange || R.HasChildren || R.Slot->Element == NoElement)
    return;
  const Change *Worst = nullptr;
  for (const Change &C : Own.Changes)
    if (C.Extent > (Worst ? Worst->Extent : Extent::None))
      Worst = &C;
  if (!Worst)
    return;
  Mismatch M{"changed the IR"};
  survives([&] { M = describeChange(*Worst); });
  StringRef Kind = Worst->Extent == Extent::Shape ? "unreported_change"
                                                  : "unreported_detail";
  Findings.report(R.Id, Problem{Kind, M.Detail, Worst->F, M.Subjects});
}

void Auditor::runBegins(Run &R, const ChangeSet &Unseen) {
  // A pass that runs others answers for what it did before them.
  bool ByParent =
      R.Parent && !R.Parent->Slot->IsAdaptor && !Trace.ChangesBetweenRuns;
  if (!Replay.isReplay())
    for (const Change &C : Unseen.Changes)
      if (C.F)
        verify(ByParent ? std::optional(R.Parent->Id) : std::nullopt, *C.F);
  Findings.runBegins(R);
  if (Caches)
    Caches->runBegins(R);
  Findings.warnOfDeath(&R);
}

void Auditor::runEnds(Run &R, const ChangeSet &Own) {
  if (isAudited(R)) {
    // What an adaptor finds changed, a pass inside it changed outside its unit.
    std::optional<unsigned> Author =
        R.isAuthor() ? std::optional(R.Id) : std::nullopt;
    for (const Change &C : Own.Changes)
      if (C.F)
        verify(Author, *C.F);
    if (Author)
      verifyRest(R, Own);
    checkReport(R, Own);
    if (Caches)
      Caches->runEnds(R, Own);
  }
  Findings.runEnds();
  Findings.warnOfDeath(R.Parent);
}

void Auditor::handedLoopNest(Run &R, const LoopNest &Nest) {
  if (!Replay.isReplay())
    Caches->handedLoopNest(R, Nest);
}
