// What a replay does at the runs that it was asked about: take snapshots, or
// stop for a debugger.

#ifndef PASSLENS_TRACE_REPLAY_H
#define PASSLENS_TRACE_REPLAY_H

#include "trace/PassRun.h"
#include <set>

namespace passlens {

class SnapshotObserver : public PassRunObserver {
public:
  /// Job is the protocol's.
  SnapshotObserver(Module &M, const json::Object &Job);

  bool isReplay() const { return !Wanted.empty(); }
  /// Where things were as the run began, or null if it has no snapshot.
  const PositionMap *placesBefore(unsigned RunId) const;

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;
  struct Print {
    std::string Text;
    /// The protocol's Identities.
    json::Array Groups, Nodes;
    json::Object identities() const;
  };
  Print print(const PassRun &R);
  void printFunctions(ArrayRef<const Function *> Functions, Print &P);
  unsigned identity(const void *GroupOrNode);
  void stopIfThrough(unsigned NextRun);

  struct Start {
    Print Before;
    std::unique_ptr<PositionMap> Places;
  };
  Module &M;
  std::set<unsigned> Wanted;
  std::map<unsigned, Start> Open;
  DenseMap<const void *, unsigned> Identities;
  bool WholeModule, StopsEarly;
};

class BreakpointObserver : public PassRunObserver {
public:
  explicit BreakpointObserver(unsigned RunId) : RunId(RunId) {}

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;

  unsigned RunId;
};

} // namespace passlens

#endif
