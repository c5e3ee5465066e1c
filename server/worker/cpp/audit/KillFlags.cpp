// Follows each virtual register backwards from its uses to its definitions.

#include "audit/KillFlags.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace passlens;

namespace {

/// Describes what one block does with one register.
struct BlockAccess {
  const MachineBasicBlock *MBB;
  bool IsLiveIn = false;
  bool IsDefined = false;
  /// This is null if a definition comes last.
  MachineOperand *LastUse = nullptr;
};

struct RegisterAccesses {
  SmallVector<BlockAccess, 2> Blocks;
  /// The register is live at the end of these blocks.
  SmallVector<const MachineBasicBlock *, 2> PHIPredecessors;

  BlockAccess &in(const MachineBasicBlock &MBB) {
    if (Blocks.empty() || Blocks.back().MBB != &MBB)
      Blocks.push_back({&MBB});
    return Blocks.back();
  }
};

/// Holds the last register for which each fact was found to hold in a block.
struct BlockMarks {
  const RegisterAccesses *Defined = nullptr;
  const RegisterAccesses *LiveOut = nullptr;
};

} // namespace

static std::vector<RegisterAccesses> collectAccesses(MachineFunction &MF) {
  std::vector<RegisterAccesses> Registers(MF.getRegInfo().getNumVirtRegs());
  auto AccessesOf = [&](const MachineOperand &MO) -> RegisterAccesses * {
    if (!MO.isReg() || !MO.getReg().isVirtual())
      return nullptr;
    unsigned Index = MO.getReg().virtRegIndex();
    return Index < Registers.size() ? &Registers[Index] : nullptr;
  };
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB.instrs()) {
      if (MI.isDebugInstr())
        continue;
      for (MachineOperand &MO : MI.operands()) {
        RegisterAccesses *Accesses = AccessesOf(MO);
        if (!Accesses || !MO.readsReg() || MO.isDebug())
          continue;
        BlockAccess &Here = Accesses->in(MBB);
        Here.LastUse = &MO;
        if (!MI.isPHI())
          Here.IsLiveIn |= !Here.IsDefined;
        else if (MachineOperand *From = &MO + 1;
                 From != MI.operands_end() && From->isMBB())
          Accesses->PHIPredecessors.push_back(From->getMBB());
      }
      for (MachineOperand &MO : MI.operands())
        if (RegisterAccesses *Accesses = AccessesOf(MO);
            Accesses && MO.isDef()) {
          BlockAccess &Here = Accesses->in(MBB);
          Here.IsDefined = true;
          Here.LastUse = nullptr;
        }
    }
  return Registers;
}

std::vector<MachineOperand *> passlens::findMissingKills(MachineFunction &MF) {
  // The last element is for the blocks that a faulty pass left without a
  // number.
  std::vector<BlockMarks> Marks(MF.getNumBlockIDs() + 1);
  auto MarksOf = [&](const MachineBasicBlock *MBB) -> BlockMarks & {
    return Marks[std::min<unsigned>(MBB->getNumber(), Marks.size() - 1)];
  };
  std::vector<MachineOperand *> Kills;
  SmallVector<const MachineBasicBlock *> LiveOutOf;
  for (const RegisterAccesses &Reg : collectAccesses(MF)) {
    append_range(LiveOutOf, Reg.PHIPredecessors);
    for (const BlockAccess &Access : Reg.Blocks) {
      if (Access.IsDefined)
        MarksOf(Access.MBB).Defined = &Reg;
      if (Access.IsLiveIn)
        append_range(LiveOutOf, Access.MBB->predecessors());
    }
    while (!LiveOutOf.empty()) {
      const MachineBasicBlock *MBB = LiveOutOf.pop_back_val();
      BlockMarks &Marked = MarksOf(MBB);
      if (std::exchange(Marked.LiveOut, &Reg) != &Reg && Marked.Defined != &Reg)
        append_range(LiveOutOf, MBB->predecessors());
    }
    for (const BlockAccess &Access : Reg.Blocks)
      if (Access.LastUse && !Access.LastUse->isKill() &&
          MarksOf(Access.MBB).LiveOut != &Reg)
        Kills.push_back(Access.LastUse);
  }
  return Kills;
}
