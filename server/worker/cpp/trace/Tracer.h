// Follows the runs of a job under either pass manager: numbers them, times
// them, finds what they changed and tells the observers.

#ifndef PASSLENS_TRACE_TRACER_H
#define PASSLENS_TRACE_TRACER_H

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
  /// Reason is a SkipReason as the protocol spells it.
  void skip(const PassInstance &S, const IRUnit &U, StringRef Reason);
  /// Ends the innermost run, whose report the caller has filled in.
  void end();
  void notifyLoopNest(const LoopNest &Nest);
  void finish();

  /// Null outside any run.
  PassRun *innermost() { return Open.empty() ? nullptr : &Open.back(); }
  /// In nanoseconds. It stands still while the tracer and its observers work.
  uint64_t clock() const;

  Module &M;
  const PositionMap Input;
  TraceWriter Writer;
  ChangeTracker Tracker;
  StatisticTracker Statistics;
  /// Instrumentation changes the IR between passes, as -debugify-each does.
  bool ChangesBetweenRuns = false;
  /// The whole module is verified after every run that may have changed it.
  bool Thorough = false;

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
