// Takes snapshots of the IR, or stops for a debugger, at chosen pass runs.

#ifndef PASSLENS_TRACE_REPLAY_H
#define PASSLENS_TRACE_REPLAY_H

#include "trace/MachineSnapshots.h"
#include "trace/Tracer.h"
#include <set>

namespace passlens {

class SnapshotObserver : public PassRunObserver {
public:
  /// Job is the protocol's Job.
  SnapshotObserver(Tracer &Trace, const json::Object &Job);

  bool isReplay() const { return !Wanted.empty() || PauseBefore; }
  /// Returns the positions when the run began, or null if it has no snapshot.
  const PositionMap *positionsBefore(unsigned RunId) const;

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;
  struct Print {
    std::string Text;
    /// This is the protocol's SnapshotLanguage.
    StringRef Language = "ir";
    /// These form the protocol's NumberIdentities.
    json::Array Groups, Nodes;
    json::Object identities() const;
  };
  Print print(const PassRun &R);
  void printFunctions(ArrayRef<const Function *> Functions, Print &P);
  unsigned identity(const void *GroupOrNode);
  void readWantedRuns(const json::Object &Fields);
  void stopAfterLastWanted(unsigned NextRun);

  struct Start {
    Print Before;
    std::unique_ptr<PositionMap> Positions;
  };
  Module &M;
  std::optional<MachineSnapshots> Machine;
  std::set<unsigned> Wanted;
  std::optional<int64_t> PauseBefore;
  uint64_t TimeoutMillis;
  std::map<unsigned, Start> Open;
  DenseMap<const void *, unsigned> Identities;
  bool WholeModule, StopsEarly, ExtractsMIR;
};

class BreakpointObserver : public PassRunObserver {
public:
  BreakpointObserver(const Tracer &Trace, unsigned RunId)
      : Trace(Trace), RunId(RunId) {}

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;

  const Tracer &Trace;
  unsigned RunId;
};

} // namespace passlens

#endif
