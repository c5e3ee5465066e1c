// Traces the pass runs of a job under either pass manager: it numbers and times
// them, detects their changes and notifies the observers.

#ifndef PASSLENS_TRACE_TRACER_H
#define PASSLENS_TRACE_TRACER_H

#include "trace/MachineCodeTracker.h"
#include "trace/PassRun.h"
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
  void finish();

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
  /// If this returns true, the pass's changes to the IR are not detected. The
  /// next pass for which it returns false finds them as unattributed.
  std::function<bool(const PassInstance &)> IgnoresChanges;

private:
  class OwnWork;
  ChangeSet scan(const PassRun &R, bool AfterPass);
  void scanAroundSCC(const PassRun &R, ChangeSet &Found);
  void sendPrinted(std::optional<unsigned> Printer);

  std::vector<std::unique_ptr<PassRunObserver>> Observers;
  std::deque<PassRun> Open;
  unsigned Runs = 0;
  std::optional<unsigned> JustEnded;
  uint64_t Overhead = 0, FlushedAt = 0, PrintedBytes = 0;
};

} // namespace passlens

#endif
