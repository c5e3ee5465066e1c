// Forks the worker, either to serve a new socket or to run code in isolation.

#ifndef PASSLENS_PROCESS_FORK_H
#define PASSLENS_PROCESS_FORK_H

#include "process/Channel.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>
#include <sys/types.h>

namespace passlens {

class ForkSupervisor {
public:
  ForkSupervisor();
  /// Returns in both processes. In the child, Self is the new socket.
  void fork(RequestReader &Requests);
  /// Reports children that end, until this process's socket has input.
  void reapUntilRequest();

private:
  std::map<pid_t, ProcessLink> Running;
};

/// Sends `Paused`, and forks on request. Returns the fields of a `Resume`, in
/// the process that receives it.
json::Object pauseUntilResumed();

/// Forks a process of the lowest priority, whose events and output go nowhere.
/// Returns true in that process, which lives until its parent closes KillPipe.
bool forkInBackground(int &KillPipe);

/// Holds the outcome of runInFork.
struct ForkResult {
  bool Finished = false;
  /// The events are available even if the fork crashed.
  std::vector<std::pair<std::string, json::Object>> Events;
  /// This is the end of its standard error.
  std::string Errors;

  /// Returns the fields of the first event of this kind, or an empty object.
  json::Object find(StringRef Kind) const;
};

/// Runs Work in a fork, with the timeout of one pass, and waits for it. The
/// fields of the events that Work sends must be objects.
ForkResult runInFork(function_ref<void()> Work);

} // namespace passlens

#endif
