// Tells which run raised each of LLVM's statistics, and keeps the worker's own
// use of LLVM out of them. Only a build with assertions counts any.

#ifndef PASSLENS_TRACE_STATISTICS_H
#define PASSLENS_TRACE_STATISTICS_H

#include "compat/LLVM.h"

namespace passlens {

/// Has LLVM collect statistics for as long as this lives, as under -stats.
/// Default pipelines gain passes under -stats, so none may be built meanwhile.
class CollectStatistics {
public:
  CollectStatistics();
  ~CollectStatistics();

private:
  bool WasOn;
};

class StatisticTracker {
public:
  /// Attributes what was raised since the last call to this pass run.
  void chargeTo(std::optional<unsigned> RunId);
  /// Attributes what was raised since the last call to the worker itself.
  void discard();
  /// Removes the worker's own work from LLVM's counters. It must come last.
  void subtractOwnWork();

private:
  struct Counter {
    std::string Group, Name, Description;
    uint64_t Value = 0, Raised = 0, ByWorker = 0;
    /// This is the protocol's StatisticId, once the counter has been sent.
    std::optional<unsigned> Id = std::nullopt;
  };

  /// Sets Raised in each counter.
  void sample();
  void identifyCounters();

  std::vector<Counter> Counters;
  /// Holds the name and the index in Counters of each entry in LLVM's list.
  std::vector<std::pair<const char *, size_t>> Listed;
  unsigned Sent = 0;
};

/// Prints what opt prints at its exit under -stats.
void printStatistics(StatisticTracker *Tracker);

} // namespace passlens

#endif
