// Turns the legacy pass manager's log into announcements and runs.

#ifndef PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H
#define PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H

#include "compat/LegacyExecutionLog.h"
#include "process/PassStack.h"
#include "trace/Tracer.h"

namespace passlens {

class LegacyInstrumentation {
public:
  /// Without a tracer, passes are only announced.
  LegacyInstrumentation(Module &M, Tracer *Trace) : M(M), Trace(Trace) {}

  void start(legacy::PassManager &PM);
  /// Tells the passes that opt adds from those that the manager schedules.
  void expect(const Pass &P, unsigned Element, Role R);
  void stop();

private:
  struct Frame {
    PMDataManager *Manager;
    Pass *P;
    /// Null if the pass is no part of the trace.
    const PassTag *T;
    Function *F;
  };

  void executing(const LoggedStep &Step);
  void modified();
  void endInnermost();
  /// Ends the runs inside the one that this manager is running, if there is
  /// one.
  bool unwindTo(const PMDataManager *Manager);
  Pass *nextPass(const LoggedStep &Step);
  IRUnit unitOf(const LoggedStep &Step);
  const PassTag &tagOf(Pass &P, PMDataManager &Manager);
  std::optional<PassTag> expected(const Pass &P) const;

  Module &M;
  Tracer *Trace;
  PassStack Stack;
  bool Started = false, Stopped = false;
  /// What a pass changed as it was initialised, which counts for its first run.
  std::optional<int> EarlyGrowth;
  SmallVector<Frame> Frames;
  DenseMap<const Pass *, std::pair<AnalysisID, PassTag>> Expected;
  std::map<const Pass *, PassTag> Tags;
  DenseMap<const Pass *, const PassInstance *> Instances;
  /// Where each manager is in its passes and in the module's functions.
  struct Cursor {
    size_t NextPass = 0;
    Function *F = nullptr;
  };
  DenseMap<const PMDataManager *, Cursor> Cursors;
  /// The unit that each analysis last ran on.
  DenseMap<const Pass *, unsigned> UnitOfResult;
};

} // namespace passlens

#endif
