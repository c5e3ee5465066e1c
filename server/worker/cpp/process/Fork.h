// Forking, and seeing each child to its end.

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
  /// Reports deaths until this process's socket has something to read.
  void reapUntilRequest();

private:
  std::map<pid_t, ProcessLink> Living;
};

/// What became of work that was done in a copy of this process.
struct ForkResult {
  bool Finished = false;
  /// What it sent, also if it died.
  std::vector<std::pair<std::string, json::Object>> Events;
  /// The end of its standard error.
  std::string Errors;

  /// The fields of the first such event, or none.
  json::Object find(StringRef Kind) const;
};

/// Leaves this process as it is, whatever Work does. Work has as long as a pass
/// has, and the fields of its events must be objects.
ForkResult runInFork(function_ref<void()> Work);

} // namespace passlens

#endif
