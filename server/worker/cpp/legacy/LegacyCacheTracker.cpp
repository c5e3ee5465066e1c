// Follows the results that the legacy pass manager has cached.

#include "legacy/LegacyCacheTracker.h"
#include "legacy/Probes.h"

using namespace passlens;

void LegacyCacheTracker::schedule(Pass &P) {
  const AnalysisUsage &Usage = usageOf(P);
  Required.insert(Usage.getRequiredSet().begin(), Usage.getRequiredSet().end());
  Required.insert(Usage.getUsedSet().begin(), Usage.getUsedSet().end());
}

/// Many machine analyses, such as `liveintervals`, are not registered as
/// analyses. The transformations that machine passes require are eliminations.
bool LegacyCacheTracker::isAnalysis(const PassRun &R) const {
  AnalysisID Id = R.LegacyPass->getPassID();
  const PassInfo *Info = Pass::lookupPassInfo(Id);
  return (Info && Info->isAnalysis()) ||
         (R.Unit.Level == Level::MachineFunction && Required.count(Id) &&
          !StringRef(R.Pass->Name).ends_with("-elimination"));
}

void LegacyCacheTracker::forgetFreedResults() {
  SmallVector<AnalysisID> Freed;
  for (auto [Id, Result] : Results)
    if (Result->getResolver()->getPMDataManager().findAnalysisPass(
            Id, /*SearchParent=*/false) != Result)
      Freed.push_back(Id);
  for (AnalysisID Id : Freed)
    Results.erase(Id);
}

void LegacyCacheTracker::passReturned(PassRun &R) {
  const AnalysisUsage &Usage = usageOf(*R.LegacyPass);
  // The passes in a manager invalidate analyses themselves.
  bool PreservesAll =
      R.Pass->IsAdaptor || !R.ReportedChange || Usage.getPreservesAll();
  SmallVector<unsigned> Preserved;
  SmallVector<std::pair<unsigned, unsigned>> Invalidated;
  SmallVector<AnalysisID> Gone;
  for (auto [Id, Result] : Results) {
    bool IsPreserved = PreservesAll || preserves(Usage, Id);
    if (!IsPreserved)
      Gone.push_back(Id);
    auto Known = Analyses.find(Result);
    if (Known == Analyses.end() || R.Pass->IsAdaptor)
      continue;
    if (IsPreserved)
      Preserved.push_back(Known->second.NameId);
    else
      Invalidated.emplace_back(Known->second.NameId, Known->second.UnitId);
  }
  for (AnalysisID Id : Gone)
    Results.erase(Id);
  forgetFreedResults();

  // The map's order depends on addresses.
  sort(Preserved);
  sort(Invalidated);
  for (auto [NameId, UnitId] : Invalidated)
    sendArray("d", R.Id, NameId, UnitId, "not_preserved");
  R.Preserved = &PreservedSets.ofCached(
      PreservesAll, Preserved, to_vector(make_first_range(Invalidated)));
  R.LegacyResults = &Results;
  if (!isAnalysis(R))
    return;
  unsigned NameId = Trace.Writer.name(R.Pass->Name);
  Analyses[R.LegacyPass] = {NameId, R.UnitId};
  sendArray("c", R.Id, NameId, R.UnitId, Trace.clock() - R.StartedAt, nullptr,
            nullptr);
}

void LegacyCacheTracker::cacheResult(Pass &P) {
  AnalysisID Id = P.getPassID();
  if (Required.count(Id) &&
      P.getResolver()->getPMDataManager().findAnalysisPass(Id, false) == &P)
    Results[Id] = &P;
}
