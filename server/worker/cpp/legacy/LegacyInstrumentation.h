// Turns the legacy pass manager's execution log into pass runs.

#ifndef PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H
#define PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H

#include "compat/LegacyPassManagers.h"
#include "process/PassStack.h"
#include "trace/Tracer.h"

namespace passlens {

class LegacyInstrumentation {
public:
  /// Without a tracer, passes are only recorded for crash reports.
  LegacyInstrumentation(Module &M, Tracer *Trace) : M(M), Trace(Trace) {}

  void start(legacy::PassManager &PM);
  /// Declares a pass that the driver adds, unlike those the manager schedules.
  void expect(const Pass &P, unsigned Element, Role R);
  void stop();

private:
  struct Frame {
    PMDataManager *Manager;
    Pass *P;
    /// T is null if the pass is not traced.
    const PassTag *T;
    Function *F;
  };

  void executing(const LoggedStep &Step);
  void modified();
  void endInnermost();
  /// Ends the runs nested in Manager's, and returns whether Manager has one.
  bool unwindTo(const PMDataManager *Manager);
  Pass *nextPass(const LoggedStep &Step);
  IRUnit unitOf(const LoggedStep &Step);
  const PassTag &tagOf(Pass &P, PMDataManager &Manager);
  std::optional<PassTag> expected(const Pass &P) const;

  Module &M;
  Tracer *Trace;
  PassStack Stack;
  bool Started = false, Stopped = false;
  /// A change made in doInitialization counts for the pass's first run.
  std::optional<int> EarlyGrowth;
  SmallVector<Frame> Frames;
  DenseMap<const Pass *, std::pair<AnalysisID, PassTag>> Expected;
  std::map<const Pass *, PassTag> Tags;
  DenseMap<const Pass *, const PassInstance *> Instances;
  /// Tracks the pass and the function that a manager is at.
  struct Cursor {
    size_t NextPass = 0;
    Function *F = nullptr;
  };
  DenseMap<const PMDataManager *, Cursor> Cursors;
  /// Maps each analysis to the unit that it last ran on.
  DenseMap<const Pass *, unsigned> UnitOfResult;
};

} // namespace passlens

#endif
