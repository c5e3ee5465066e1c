// Moves the work of the audits to an idle core.
//
// A fork of the job runs the same pipeline without any check until it is ahead.
// It then makes the checks itself, for as long as it stays ahead, and records
// those that pass. The job skips exactly the recorded checks, and never waits.
// Every finding is thus the job's own, whatever becomes of the fork.

#ifndef PASSLENS_TRACE_RUNAHEAD_H
#define PASSLENS_TRACE_RUNAHEAD_H

#include "trace/PassRun.h"
#include <deque>

namespace passlens {

class RunAhead {
public:
  /// Forks, and returns in both processes. Does nothing if there is a fork, if
  /// one has lately fallen behind, or if one would be useless or unsafe.
  void start(const PassRun &R);
  /// Kills the fork and forgets its results. A later start makes a new one.
  void stop();
  bool isFork() const { return IsFork; }
  /// Returns whether this is the fork, and it leaves R's audits to the job.
  bool skipsAudits(const PassRun &R) const {
    return IsFork && (!FirstAuditedRun || R.Id < *FirstAuditedRun);
  }

  /// Clock is the time that the passes have taken so far. The job gives up on a
  /// fork that has fallen behind.
  void runBegins(const PassRun &R, uint64_t Clock);
  /// The checks between these two calls are about the result of R.
  void checksBegin(const PassRun &R);
  void checksEnd() { SharesChecks = false; }
  bool sharesChecks() const { return SharesChecks; }

  /// Returns what Check does, but the job skips it if it passed in the fork.
  /// Call this only while sharesChecks holds.
  /// Subject is a hash that tells it from the other checks of the same run.
  bool passes(uint64_t Subject, function_ref<bool()> Check);

private:
  struct SharedState;

  /// Decides whether the fork has the time to audit R.
  void paceFork(const PassRun &R, uint64_t Clock);

  SharedState *Shared = nullptr;
  int KillPipe = -1;
  bool IsFork = false;
  /// No fork is made before this run.
  unsigned NextStart = 0;
  /// This hashes all runs so far and what they reported, so that a pipeline
  /// that takes another course in the fork gets none of its results.
  uint64_t History = 0;
  bool SharesChecks = false;
  /// The fork has seen the IR before and after each run from this one on.
  std::optional<unsigned> FirstAuditedRun;
  /// Holds the fork's runs that the job has not passed. Each has the time that
  /// the passes took before it.
  std::deque<std::pair<unsigned, uint64_t>> Lead;
};

} // namespace passlens

#endif
