// Traces the pass runs of a job under either pass manager: it numbers and times
// them, detects their changes and notifies the observers.

#ifndef PASSLENS_TRACE_TRACER_H
#define PASSLENS_TRACE_TRACER_H

#include "trace/MachineCodeTracker.h"
#include "trace/PassRun.h"
#include "trace/RunAhead.h"
#include "trace/Statistics.h"

namespace passlens {

class Tracer {
public:
  explicit Tracer(Module &M);

  void observe(std::unique_ptr<PassRunObserver> O) {
    Observers.push_back(std::move(O));
  }
  PassRun &begin(const PassInstance &S, const IRUnit &U);
  /// Reason is the protocol's SkipReason.
  void skip(const PassInstance &S, const IRUnit &U, StringRef Reason);
  /// Ends the innermost run. The caller must have set what the pass reported.
  void end();
  void notifyLoopNest(const LoopNest &Nest);
  /// Call this before a pause too, since the pipeline may then change.
  void stopRunningAhead() { Ahead.stop(); }
  void finish();

  /// Returns what Check says of F after the run that is ending. The check is
  /// skipped if one of the same name has passed in the fork that runs ahead.
  bool passes(StringRef Name, const Function &F, function_ref<bool()> Check);

  /// Returns null outside any pass run.
  PassRun *innermost() { return Open.empty() ? nullptr : &Open.back(); }
  /// Returns nanoseconds, without the time that the tracer and observers took.
  uint64_t clock() const;

  Module &M;
  const PositionMap Input;
  TraceWriter Writer;
  ChangeTracker Tracker;
  /// This is empty unless the job generates code.
  std::optional<MachineCodeTracker> Machine;
  StatisticTracker Statistics;
  /// Instrumentation changes the IR between passes, as -debugify-each does.
  bool ChangesBetweenRuns = false;
  /// The whole module is verified after every run that may have changed it.
  bool Thorough = false;
  /// Once the audits have taken some time, a fork shares their work.
  bool MayRunAhead = false;
  /// If this returns true, the pass's changes to the IR are not detected. The
  /// next pass for which it returns false finds them as unattributed.
  std::function<bool(const PassInstance &)> IgnoresChanges;

private:
  class OwnWork;
  ChangeSet scan(const PassRun &R, bool AfterPass);
  void scanFunction(const PassRun &R, bool AfterPass, ChangeSet &Found);
  void scanAroundSCC(const PassRun &R, ChangeSet &Found);
  void sendPrinted(std::optional<unsigned> Printer);

  std::vector<std::unique_ptr<PassRunObserver>> Observers;
  RunAhead Ahead;
  std::deque<PassRun> Open;
  unsigned Runs = 0;
  std::optional<unsigned> JustEnded;
  uint64_t Overhead = 0, FlushedAt = 0, PrintedBytes = 0;
};

} // namespace passlens

#endif
