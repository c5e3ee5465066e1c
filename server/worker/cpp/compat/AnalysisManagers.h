// Looks into analysis managers and PreservedAnalyses, and asks a result's
// invalidate() without acting on the answer.

#ifndef PASSLENS_COMPAT_ANALYSISMANAGERS_H
#define PASSLENS_COMPAT_ANALYSISMANAGERS_H

#include "compat/LLVM.h"

namespace passlens::compat {

struct AnalysisId {
  AnalysisKey *Key;
  StringRef Class;
};

/// For each analysis that has been decided, whether it is invalidated.
using InvalidationMap = SmallDenseMap<AnalysisKey *, bool, 8>;

/// This is defined for the managers of modules, SCCs, functions and loops.
template <typename IRUnitT, typename... ExtraT> class AnalysisCache {
public:
  explicit AnalysisCache(AnalysisManager<IRUnitT, ExtraT...> &AM) : AM(AM) {}

  std::vector<AnalysisId> registered() const;
  /// The unit is given by address, since it may have been deleted.
  std::vector<AnalysisId> cached(const void *Unit) const;
  bool isCached(const void *Unit, StringRef Class) const;

  void compute(AnalysisKey *Key, IRUnitT &IR, ExtraT... Extra);
  /// Removes the entry that a computation left behind when it crashed.
  void forgetUnfinished(AnalysisKey *Key, IRUnitT &IR);
  /// Computes and caches a result without a call to the instrumentation.
  void computeUnobserved(AnalysisKey *Key, IRUnitT &IR, ExtraT... Extra);

  /// Returns whether PA invalidates a cached result. The answers of it and of
  /// the results that it depends on are taken from Known, or added to it.
  bool isInvalidated(AnalysisKey *Key, IRUnitT &IR, const PreservedAnalyses &PA,
                     InvalidationMap &Known) const;
  /// The same, but the result itself is asked even if Known has an answer.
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

/// Equal claims have equal hashes.
size_t hashOf(const PreservedAnalyses &PA);
bool preservesNothing(const PreservedAnalyses &PA);
/// Returns whether preserveSet was called with this set.
bool namesSet(const PreservedAnalyses &PA, AnalysisSetKey *Set);
void removeSet(PreservedAnalyses &PA, AnalysisSetKey *Set);

} // namespace passlens::compat

#endif
