// Reports which analyses each pass run computes, preserves and invalidates
// under the legacy pass manager, where an analysis is a pass that others
// require, and is freed after the last of them.

#ifndef PASSLENS_LEGACY_LEGACYCACHETRACKER_H
#define PASSLENS_LEGACY_LEGACYCACHETRACKER_H

#include "trace/Tracer.h"

namespace passlens {

class LegacyCacheTracker {
public:
  explicit LegacyCacheTracker(Tracer &Trace)
      : Trace(Trace), PreservedSets(Trace.Writer) {}

  /// Notes a scheduled pass, before any pass runs.
  void schedule(Pass &P);
  /// Reports the results that have been freed, and those in LastUses, which are
  /// about to be. They count for the pass run that returned last.
  void forgetFreedResults(ArrayRef<Pass *> LastUses = {});
  /// Sets what R preserved. Call this just before the tracer ends R.
  void passReturned(PassRun &R);
  /// Caches the result of P. Call this once its run has ended.
  void cacheResult(Pass &P);

private:
  bool isAnalysis(const PassRun &R) const;
  void reportFreed(ArrayRef<Pass *> Freed);

  Tracer &Trace;
  PreservedSetTable PreservedSets;
  unsigned LastReturned = 0;
  DenseSet<AnalysisID> Required;
  /// This also holds transformations that others require, such as `lcssa`.
  DenseMap<AnalysisID, Pass *> Results;
  struct Computed {
    unsigned NameId, UnitId;
  };
  DenseMap<const Pass *, Computed> Analyses;
};

} // namespace passlens

#endif
