// Prints the MIR or the assembly that a snapshot shows in place of IR.

#ifndef PASSLENS_TRACE_MACHINESNAPSHOTS_H
#define PASSLENS_TRACE_MACHINESNAPSHOTS_H

#include "trace/MachineCodeTracker.h"
#include "trace/PassRun.h"

namespace passlens {

class MachineSnapshots {
public:
  MachineSnapshots(Module &M, const MachineCodeTracker &Machine)
      : M(M), Machine(Machine) {}

  struct Print {
    /// This is the protocol's SnapshotLanguage.
    StringRef Language;
    std::string Text;
  };
  /// Prints F, or all functions if that is null. Returns nothing before
  /// instruction selection. A whole print of MIR starts with the module's IR.
  std::optional<Print> print(Function *F, bool Whole) const;
  /// Returns a MIR file that llc can read, with the code of F alone unless that
  /// is null. It deletes the bodies of other functions, so the job must end.
  std::string extract(Function *F);

  void runBegins(const PassRun &R);
  /// Remembers the last state of a function, if a snapshot is going to show it.
  void runEnds(const PassRun &R, bool IsWanted);

private:
  Module &M;
  const MachineCodeTracker &Machine;
  DenseMap<const Function *, Print> Finished;
  size_t AssemblyBeforeRun = 0;
};

} // namespace passlens

#endif
