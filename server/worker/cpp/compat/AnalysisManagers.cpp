// Reads the private state of analysis managers and PreservedAnalyses.

#include "compat/AnalysisManagers.h"

using namespace passlens;

namespace passlens::compat {

template <typename IRUnitT, typename... ExtraT>
std::vector<AnalysisId> AnalysisCache<IRUnitT, ExtraT...>::registered() const {
  std::vector<AnalysisId> All;
  for (auto &Entry : AM.AnalysisPasses)
    All.push_back({Entry.first, Entry.second->name()});
  return All;
}

template <typename IRUnitT, typename... ExtraT>
std::vector<AnalysisId>
AnalysisCache<IRUnitT, ExtraT...>::cached(const void *Unit) const {
  std::vector<AnalysisId> All;
  auto List = AM.AnalysisResultLists.find(static_cast<const IRUnitT *>(Unit));
  if (List != AM.AnalysisResultLists.end())
    for (const auto &Result : List->second)
      All.push_back({Result.first, AM.lookUpPass(Result.first).name()});
  return All;
}

template <typename IRUnitT, typename... ExtraT>
bool AnalysisCache<IRUnitT, ExtraT...>::isCleared(const void *Unit) const {
  auto List = AM.AnalysisResultLists.find(static_cast<const IRUnitT *>(Unit));
  // A manager caches a unit's instrumentation without a callback. The CFG
  // sentinel has none either, but it is armed only after the tracker has asked.
  return List == AM.AnalysisResultLists.end() || List->second.empty() ||
         (List->second.size() == 1 &&
          List->second.front().first == PassInstrumentationAnalysis::ID());
}

template <typename IRUnitT, typename... ExtraT>
void AnalysisCache<IRUnitT, ExtraT...>::compute(AnalysisKey *Key, IRUnitT &IR,
                                                ExtraT... Extra) {
  AM.getResultImpl(Key, IR, Extra...);
}

template <typename IRUnitT, typename... ExtraT>
void AnalysisCache<IRUnitT, ExtraT...>::forgetUnfinished(AnalysisKey *Key,
                                                         IRUnitT &IR) {
  AM.AnalysisResults.erase({Key, &IR});
}

template <typename IRUnitT, typename... ExtraT>
void AnalysisCache<IRUnitT, ExtraT...>::computeUnobserved(AnalysisKey *Key,
                                                          IRUnitT &IR,
                                                          ExtraT... Extra) {
  auto Result = AM.lookUpPass(Key).run(IR, AM, Extra...);
  auto &Results = AM.AnalysisResultLists[&IR];
  Results.emplace_back(Key, std::move(Result));
  AM.AnalysisResults[{Key, &IR}] = std::prev(Results.end());
}

template <typename ManagerT>
static auto invalidatorOf(ManagerT &AM, InvalidationMap &Known) {
  return typename ManagerT::Invalidator(Known, AM.AnalysisResults);
}

template <typename IRUnitT, typename... ExtraT>
bool AnalysisCache<IRUnitT, ExtraT...>::isInvalidated(
    AnalysisKey *Key, IRUnitT &IR, const PreservedAnalyses &PA,
    InvalidationMap &Known) const {
  return invalidatorOf(AM, Known).invalidate(Key, IR, PA);
}

template <typename IRUnitT, typename... ExtraT>
bool AnalysisCache<IRUnitT, ExtraT...>::askResult(
    AnalysisKey *Key, IRUnitT &IR, const PreservedAnalyses &PA,
    InvalidationMap &Known) const {
  auto Invalidator = invalidatorOf(AM, Known);
  return AM.getCachedResultImpl(Key, IR)->invalidate(IR, PA, Invalidator);
}

template class AnalysisCache<Module>;
template class AnalysisCache<LazyCallGraph::SCC, LazyCallGraph &>;
template class AnalysisCache<Function>;
template bool AnalysisCache<MachineFunction>::isCleared(const void *) const;
template class AnalysisCache<Loop, LoopStandardAnalysisResults &>;

} // namespace passlens::compat

// A proxy's invalidate() clears its inner manager, so these two functions ask a
// proxy of an empty manager. With assertions, that manager must know the
// analyses that the proxy looks up.
bool compat::clearsFunctionAnalyses(ModuleAnalysisManager &MAM, Module &M,
                                    const PreservedAnalyses &PA) {
  FunctionAnalysisManager Empty;
  Empty.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(MAM); });
  Empty.registerPass([] { return PassInstrumentationAnalysis(); });
  InvalidationMap None;
  auto Invalidator = invalidatorOf(MAM, None);
  return FunctionAnalysisManagerModuleProxy::Result(Empty).invalidate(
      M, PA, Invalidator);
}

bool compat::clearsLoopAnalyses(FunctionAnalysisManager &FAM, Function &F,
                                const PreservedAnalyses &PA) {
  LoopAnalysisManager Empty;
  Empty.registerPass([&] { return FunctionAnalysisManagerLoopProxy(FAM); });
  Empty.registerPass([] { return PassInstrumentationAnalysis(); });
  InvalidationMap None;
  auto Invalidator = invalidatorOf(FAM, None);
  return LoopAnalysisManagerFunctionProxy::Result(
             Empty, FAM.getResult<LoopAnalysis>(F))
      .invalidate(F, PA, Invalidator);
}

// The optional results at the end of this struct differ between versions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
LoopStandardAnalysisResults compat::loopResults(FunctionAnalysisManager &FAM,
                                                Function &F) {
  return {FAM.getResult<AAManager>(F),
          FAM.getResult<AssumptionAnalysis>(F),
          FAM.getResult<DominatorTreeAnalysis>(F),
          FAM.getResult<LoopAnalysis>(F),
          FAM.getResult<ScalarEvolutionAnalysis>(F),
          FAM.getResult<TargetLibraryAnalysis>(F),
          FAM.getResult<TargetIRAnalysis>(F)};
}
#pragma GCC diagnostic pop

size_t compat::hashOf(const PreservedAnalyses &PA) {
  size_t Sum = 0;
  for (const void *Key : PA.PreservedIDs)
    Sum += hash_combine(Key, true);
  for (const void *Key : PA.NotPreservedAnalysisIDs)
    Sum += hash_combine(Key, false);
  return Sum;
}

bool compat::preservesNothing(const PreservedAnalyses &PA) {
  return PA.PreservedIDs.empty();
}

bool compat::namesSet(const PreservedAnalyses &PA, AnalysisSetKey *Set) {
  return PA.PreservedIDs.count(Set);
}

void compat::removeSet(PreservedAnalyses &PA, AnalysisSetKey *Set) {
  PA.PreservedIDs.erase(Set);
}
