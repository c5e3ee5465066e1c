// Reads the private state of analysis managers and PreservedAnalyses, and calls
// a result's invalidate() without acting on the answer.

#ifndef PASSLENS_COMPAT_ANALYSISMANAGERS_H
#define PASSLENS_COMPAT_ANALYSISMANAGERS_H

#include "compat/LLVM.h"

namespace passlens::compat {

struct AnalysisId {
  AnalysisKey *Key;
  StringRef Class;
};

/// Records whether each analysis that was asked is invalidated.
using InvalidationMap = SmallDenseMap<AnalysisKey *, bool, 8>;

/// This is defined for the managers of modules, SCCs, functions and loops.
/// That of machine functions has only isCleared.
template <typename IRUnitT, typename... ExtraT> class AnalysisCache {
public:
  explicit AnalysisCache(AnalysisManager<IRUnitT, ExtraT...> &AM) : AM(AM) {}

  std::vector<AnalysisId> registered() const;
  /// The unit is given by address, since it may have been deleted.
  std::vector<AnalysisId> cached(const void *Unit) const;
  /// Returns whether the unit has no result that a callback has announced.
  bool isCleared(const void *Unit) const;

  void compute(AnalysisKey *Key, IRUnitT &IR, ExtraT... Extra);
  /// Removes the entry that a computation left behind when it crashed.
  void forgetUnfinished(AnalysisKey *Key, IRUnitT &IR);
  /// Computes and caches a result without a call to the instrumentation.
  void computeUnobserved(AnalysisKey *Key, IRUnitT &IR, ExtraT... Extra);

  /// Returns whether PA invalidates a cached result. Known memoizes the answers
  /// for it and for the results that it depends on.
  bool isInvalidated(AnalysisKey *Key, IRUnitT &IR, const PreservedAnalyses &PA,
                     InvalidationMap &Known) const;
  /// Works like isInvalidated, but ignores Known's answer for Key itself.
  bool askResult(AnalysisKey *Key, IRUnitT &IR, const PreservedAnalyses &PA,
                 InvalidationMap &Known) const;

private:
  AnalysisManager<IRUnitT, ExtraT...> &AM;
};

/// Returns whether the proxy would clear all results of the inner level.
bool clearsFunctionAnalyses(ModuleAnalysisManager &MAM, Module &M,
                            const PreservedAnalyses &PA);
bool clearsLoopAnalyses(FunctionAnalysisManager &FAM, Function &F,
                        const PreservedAnalyses &PA);

LoopStandardAnalysisResults loopResults(FunctionAnalysisManager &FAM,
                                        Function &F);

size_t hashOf(const PreservedAnalyses &PA);
bool preservesNothing(const PreservedAnalyses &PA);
/// Returns whether preserveSet was called with this set.
bool namesSet(const PreservedAnalyses &PA, AnalysisSetKey *Set);
void removeSet(PreservedAnalyses &PA, AnalysisSetKey *Set);

} // namespace passlens::compat

#endif
