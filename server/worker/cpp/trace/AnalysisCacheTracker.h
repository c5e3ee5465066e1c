// Reports when each analysis result is computed and invalidated under the new
// pass manager.
//
// LLVM has no callback for the results that are cleared with their unit or
// proxy, so this keeps its own list and compares it with the real caches.

#ifndef PASSLENS_TRACE_ANALYSISCACHETRACKER_H
#define PASSLENS_TRACE_ANALYSISCACHETRACKER_H

#include "passes/PassEnv.h"
#include "trace/Tracer.h"

namespace passlens {

class AnalysisCacheTracker {
public:
  AnalysisCacheTracker(Tracer &Trace, PassEnv &Env);

  /// Accounts for what LLVM has cleared since the last event.
  void syncCleared();
  /// Attributes the next invalidations on this loop to R.
  void loopPassEnded(const PassRun &R) { LastLoopRun = {R.Id, R.Preserved}; }
  void forgetLoopPass() { LastLoopRun = {}; }
  /// Returns a number that is unique to the cached result, or zero without one.
  uint64_t serialOf(StringRef Analysis, const void *UnitKey) const;
  /// Returns whether the job has ever computed this analysis.
  bool hasComputed(StringRef Class) const { return Kinds.contains(Class); }
  /// Returns the ids of the analyses that are cached for a unit other than a
  /// loop.
  SmallVector<unsigned> cachedOn(const void *UnitKey) const;

private:
  struct Kind {
    StringRef Name;
    unsigned NameId;
    bool ReadsOnlyCFG;
  };
  struct Result {
    const Kind *Of;
    StringRef Class;
    uint64_t Serial;
  };
  struct UnitCache {
    passlens::Level Level;
    unsigned UnitId;
    /// F is the unit itself or the function that contains it.
    const Function *F;
    SmallVector<Result, 8> Results;
  };
  /// Describes an analysis that is running, or that a running one asked for.
  struct Computation {
    const Kind *Of, *NeededBy;
    unsigned UnitId;
    uint64_t Nanos;
    std::optional<unsigned> NeedlesslyInvalidatedBy;
  };
  struct Invalidation {
    unsigned RunId;
    FunctionVersion Then;
  };

  const Kind &kindOf(StringRef Class);
  void computing(StringRef Class, const compat::CallbackIR &IR);
  void computed(StringRef Class, const compat::CallbackIR &IR);
  void invalidated(StringRef Class, const compat::CallbackIR &IR);
  void recordInvalidation(const Kind &K, const void *UnitKey,
                          const UnitCache &Of, std::optional<unsigned> RunId,
                          const json::Value &Cause);
  std::optional<unsigned> findNeedlessInvalidation(const Kind &K,
                                                   const IRUnit &U);
  bool isCleared(const void *UnitKey, const UnitCache &Held) const;
  void reconcile(bool LoopsOnly, const json::Value &Cause);

  Tracer &Trace;
  PassEnv &Env;
  StringMap<Kind> Kinds;
  /// Loops have their own map of units, since they are cleared so often.
  DenseMap<const void *, UnitCache> OfLoops, OfOthers;
  DenseMap<std::pair<const Kind *, const void *>, Invalidation> Invalidations;
  /// These are in starting order, and are sent when the outermost has ended.
  std::vector<Computation> Computations;
  SmallVector<size_t> Running;
  uint64_t Serials = 0, ChargedUntil = 0;
  std::optional<bool> FunctionUntouched;
  bool UnitCleared = false;
  struct {
    unsigned Id;
    const PreservedSet *Preserved;
  } LastLoopRun{};
};

} // namespace passlens

#endif
