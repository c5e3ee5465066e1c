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

static bool isAvailable(Pass &P) {
  return P.getResolver()->getPMDataManager().findAnalysisPass(
             P.getPassID(), /*SearchParent=*/false) == &P;
}

void LegacyCacheTracker::forgetFreedResults(ArrayRef<Pass *> LastUses) {
  SmallVector<Pass *> Freed;
  for (Pass *Result : make_second_range(Results))
    if (is_contained(LastUses, Result) || !isAvailable(*Result))
      Freed.push_back(Result);
  for (Pass *Result : Freed)
    Results.erase(Result->getPassID());
  reportFreed(Freed);
}

void LegacyCacheTracker::reportFreed(ArrayRef<Pass *> Freed) {
  SmallVector<std::pair<unsigned, unsigned>> Sorted;
  for (Pass *Result : Freed)
    if (auto Known = Analyses.find(Result); Known != Analyses.end())
      Sorted.emplace_back(Known->second.NameId, Known->second.UnitId);
  sort(Sorted);
  for (auto [NameId, UnitId] : Sorted)
    sendArray("f", LastReturned, NameId, UnitId);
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
  LastReturned = R.Id;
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
  if (Required.count(P.getPassID()) && isAvailable(P))
    Results[P.getPassID()] = &P;
  else
    reportFreed(&P);
}
