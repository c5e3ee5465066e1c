// Sends a portable hash of each function at the start and after each change, so
// that the runs of two pipelines or two LLVMs can be compared.

#ifndef PASSLENS_TRACE_STATEOBSERVER_H
#define PASSLENS_TRACE_STATEOBSERVER_H

#include "trace/PortableHash.h"
#include "trace/Tracer.h"

namespace passlens {

class StateObserver : public PassRunObserver {
public:
  explicit StateObserver(Tracer &Trace);

private:
  void runBegins(PassRun &R, const ChangeSet &Unattributed) override;
  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void record(std::optional<unsigned> RunId, const ChangeSet &Changes);
  void record(std::optional<unsigned> RunId, Function *F);

  struct State {
    WeakVH Of;
    uint64_t Hash = 0;
  };

  Tracer &Trace;
  PortableHasher Hasher;
  /// The key is the function's name, and is empty for the globals.
  std::map<std::string, State> Latest;
  DenseSet<const Function *> Selected;
  std::optional<unsigned> LastRun;
};

} // namespace passlens

#endif
