// One run of a pass on a unit, and the interface of those who follow runs.

#ifndef PASSLENS_TRACE_PASSRUN_H
#define PASSLENS_TRACE_PASSRUN_H

#include "trace/ChangeTracker.h"
#include "trace/PreservedSet.h"

namespace passlens {

struct PassRun {
  unsigned Id;
  const PassInstance *Instance;
  /// After the pass, only F is sure to be good, and L and C unless UnitGone.
  IRUnit Unit;
  unsigned UnitId;
  /// Null at the top level.
  PassRun *Parent;

  /// From when the pass returns. Always null under the legacy manager.
  const PreservedSet *Preserved = nullptr;
  /// Only while observers hear of the end. Null under the legacy manager.
  const PreservedAnalyses *PA = nullptr;
  bool ReportedChange = false, UnitDeleted = false;

  bool HasChildren = false, SawLoops = false, Changed = false;
  int Growth = 0;
  /// The first and the latest pass inside it that changed the IR.
  std::optional<unsigned> FirstChanger, LastChanger;
  /// Of Unit.F, as the run began.
  FunctionVersion InitialVersion;
  /// Nodes outlive their SCC, and follow a function that is replaced.
  SmallVector<LazyCallGraph::Node *, 2> Nodes;
  /// By Tracer::clock.
  uint64_t StartedAt = 0;

  /// Whether it answers for the changes that no run inside it made. Not every
  /// adaptor announces its passes.
  bool ownsChanges() const { return !Instance->IsAdaptor || !HasChildren; }
};

/// What an observer does takes none of a pass's time. It must leave the IR and
/// the analysis caches as they are.
class PassRunObserver {
public:
  virtual ~PassRunObserver() = default;
  /// Unseen is what changed since the last look at this unit, outside the unit
  /// of any pass.
  virtual void runBegins(PassRun &, const ChangeSet & /*Unseen*/) {}
  /// Own is what the run changed, without what the runs inside it changed.
  /// Function and module analyses have been invalidated by now, but neither
  /// after a loop pass.
  virtual void runEnds(PassRun &, const ChangeSet & /*Own*/) {}
  /// The run is a loop-nest pass's, and has begun.
  virtual void loopNestPassed(PassRun &, const LoopNest &) {}
};

} // namespace passlens

#endif
