// Finds the machine functions of a job, and detects what a pass did to them.

#ifndef PASSLENS_TRACE_MACHINECODETRACKER_H
#define PASSLENS_TRACE_MACHINECODETRACKER_H

#include "trace/ChangeTracker.h"
#include "trace/MachineFingerprint.h"
#include "trace/ValuePos.h"

namespace passlens {

class MachineCodeTracker {
public:
  /// The two pass managers keep machine functions in different places.
  using Lookup = std::function<MachineFunction *(Function &)>;

  /// The machine functions that exist now are those of the input.
  MachineCodeTracker(Module &M, const MachineModuleInfo &MMI, Lookup Find);

  /// Returns null before instruction selection, and once the code is freed.
  MachineFunction *find(Function &F) const;
  void scan(Function &F, ChangeSet &Found);
  /// F must have had machine code at its last scan.
  const MachineFingerprint &latest(const Function &F) const {
    return *States.find(&F)->second.Latest;
  }
  /// Returns nothing unless the instruction comes from a MIR input.
  std::optional<ValuePos> originOf(const MachineInstr &MI) const;

  const MachineModuleInfo &MMI;
  /// The assembly goes to this buffer as it is emitted, in a job that takes
  /// snapshots.
  const SmallVectorImpl<char> *Assembly = nullptr;

private:
  struct Origin {
    ValuePos Position;
    unsigned Opcode;
  };
  struct State {
    /// This is empty while the function has no machine code.
    std::optional<MachineFingerprint> Latest;
    DenseMap<const MachineInstr *, Origin> Origins;
  };

  Lookup Find;
  DenseMap<const Function *, State> States;
};

/// The position counts blocks in layout order, and the instructions in bundles.
ValuePos positionOf(const MachineBasicBlock &MBB);
ValuePos positionOf(const MachineInstr &MI);

} // namespace passlens

#endif
