// Defines one run of a pass on an IR unit, and the interface for observing it.

#ifndef PASSLENS_TRACE_PASSRUN_H
#define PASSLENS_TRACE_PASSRUN_H

#include "trace/ChangeTracker.h"
#include "trace/PreservedSet.h"

namespace passlens {

struct PassRun {
  unsigned Id;
  const PassInstance *Pass;
  /// After the pass, F is still valid, and so are L and C unless UnitDeleted.
  IRUnit Unit;
  unsigned UnitId;
  /// Parent is null at the top level.
  PassRun *Parent;

  /// This is set when the pass returns.
  const PreservedSet *Preserved = nullptr;
  /// This is valid only during runEnds, and null under the legacy pass manager.
  const PreservedAnalyses *PA = nullptr;
  bool ReportedChange = false, UnitDeleted = false;
  /// These two are null under the new pass manager. During runEnds, the results
  /// are the earlier passes that are still cached and that were preserved.
  llvm::Pass *LegacyPass = nullptr;
  const DenseMap<AnalysisID, llvm::Pass *> *LegacyResults = nullptr;

  bool HasChildren = false, SawLoops = false, Changed = false;
  int Growth = 0;
  /// These are the first and the last nested pass run that changed the IR.
  std::optional<unsigned> FirstChanger, LastChanger;
  /// This is the version of Unit.F when the run began.
  FunctionVersion InitialVersion;
  /// Nodes outlive their SCC, and follow a function that is replaced.
  SmallVector<LazyCallGraph::Node *, 2> Nodes;
  /// This is a time from Tracer::clock.
  uint64_t StartedAt = 0;

  /// Returns whether changes that no nested run made count as this run's. That
  /// includes an adaptor whose passes are not instrumented.
  bool ownsChanges() const { return !Pass->IsAdaptor || !HasChildren; }
};

/// An observer's time is not charged to any pass. It must not change the IR or
/// the analysis caches.
class PassRunObserver {
public:
  virtual ~PassRunObserver() = default;
  /// Unattributed holds the changes to this unit since its last scan, which
  /// were made outside the unit of any pass.
  virtual void runBegins(PassRun &, const ChangeSet & /*Unattributed*/) {}
  /// Own holds the run's changes, without those of nested runs. Function and
  /// module analyses are invalidated by now, except after a loop pass.
  virtual void runEnds(PassRun &, const ChangeSet & /*Own*/) {}
  /// This is called after runBegins for a loop-nest pass.
  virtual void loopNestPassed(PassRun &, const LoopNest &) {}
};

} // namespace passlens

#endif
