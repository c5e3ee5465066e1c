// Hashes the instructions, blocks, registers and frame of a machine function.

#include "trace/MachineFingerprint.h"
#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace passlens;

namespace {
/// This runs after every machine pass, and hash_combine is several times
/// slower.
class MachineHasher {
public:
  template <typename... Ts> void add(Ts... Values) { (mix(Values), ...); }
  void addOperand(const MachineOperand &MO);
  void addInstruction(const MachineInstr &MI);
  void addBlockHeader(const MachineBasicBlock &MBB);
  void addRegisters(const MachineRegisterInfo &MRI);
  void addFrame(const MachineFrameInfo &Frame);
  void addTables(const MachineFunction &MF);

  uint64_t Hash = 0;

private:
  void mix(uint64_t Value) {
    Hash = (llvm::rotl(Hash, 23) ^ Value) * 0x9e3779b97f4a7c15ULL + 1;
  }
  void mix(const void *Address) { mix(reinterpret_cast<uintptr_t>(Address)); }
};
} // namespace

void MachineHasher::addOperand(const MachineOperand &MO) {
  if (MO.isReg()) {
    uint64_t Flags = MO.isDef() | MO.isImplicit() << 1 |
                     (MO.isKill() || MO.isDead()) << 2 | MO.isUndef() << 3 |
                     MO.isEarlyClobber() << 4 | MO.isInternalRead() << 5 |
                     MO.isTied() << 6 |
                     (MO.getReg().isPhysical() && MO.isRenamable()) << 7;
    return add(MO.getReg().id() | uint64_t(MO.getSubReg()) << 32 | Flags << 48);
  }
  add(uint64_t(MO.getType()) | uint64_t(MO.getTargetFlags()) << 8);
  if (MO.isImm())
    add(MO.getImm());
  else if (MO.isMBB())
    add(MO.getMBB()->getNumber());
  else if (MO.isFI())
    add(MO.getIndex());
  else if (MO.isRegMask())
    add(MO.getRegMask());
  else if (MO.isRegLiveOut())
    add(MO.getRegLiveOut());
  else
    add(size_t(hash_value(MO)));
}

void MachineHasher::addInstruction(const MachineInstr &MI) {
  add(MI.getOpcode() | uint64_t(MI.getFlags()) << 32, MI.getDebugLoc().get(),
      MI.peekDebugInstrNum() | uint64_t(MI.getNumOperands()) << 32);
  for (const MachineOperand &MO : MI.operands())
    addOperand(MO);
  for (const MachineMemOperand *Access : MI.memoperands())
    add(Access->getOpaqueValue(), Access->getOffset(),
        Access->getMemoryType().getUniqueRAWLLTData(),
        Access->getBaseAlign().value() << 16 | Access->getFlags());
  if (MI.getPreInstrSymbol() || MI.getPostInstrSymbol())
    add(MI.getPreInstrSymbol(), MI.getPostInstrSymbol());
}

void MachineHasher::addBlockHeader(const MachineBasicBlock &MBB) {
  add(MBB.getNumber(), MBB.getBasicBlock(), MBB.getAlignment().value(),
      MBB.isEHPad() | MBB.hasAddressTaken() << 1 | MBB.isEHFuncletEntry() << 2,
      MBB.getCallFrameSize(), unsigned(MBB.getSectionID().Type),
      MBB.getSectionID().Number, MBB.succ_size());
  for (auto It = MBB.succ_begin(); It != MBB.succ_end(); ++It)
    add((*It)->getNumber(), MBB.getSuccProbability(It).getNumerator());
  for (const auto &LiveIn : MBB.liveins_dbg())
    add(unsigned(LiveIn.PhysReg), LiveIn.LaneMask.getAsInteger());
}

void MachineHasher::addRegisters(const MachineRegisterInfo &MRI) {
  for (unsigned I = 0, Count = MRI.getNumVirtRegs(); I < Count; ++I) {
    Register Reg = Register::index2VirtReg(I);
    add(MRI.getRegClassOrRegBank(Reg).getOpaqueValue(),
        compat::rawTypeOf(MRI, Reg), MRI.getSimpleHint(Reg).id());
  }
  for (auto [Physical, Virtual] : MRI.liveins())
    add(Physical.id(), Virtual.id());
}

void MachineHasher::addFrame(const MachineFrameInfo &Frame) {
  add(Frame.getStackSize(), Frame.getOffsetAdjustment(),
      Frame.getMaxAlign().value(), Frame.adjustsStack(), Frame.hasCalls(),
      Frame.getMaxCallFrameSize(), Frame.getLocalFrameSize(),
      Frame.getCalleeSavedInfo().size());
  for (int I = Frame.getObjectIndexBegin(); I < Frame.getObjectIndexEnd(); ++I)
    if (!Frame.isDeadObjectIndex(I))
      add(I, Frame.getObjectOffset(I), Frame.getObjectSize(I),
          Frame.getObjectAlign(I).value(), Frame.getStackID(I));
}

void MachineHasher::addTables(const MachineFunction &MF) {
  add(MF.getConstantPool()->getConstants().size());
  if (const MachineJumpTableInfo *Tables = MF.getJumpTableInfo())
    for (const MachineJumpTableEntry &Table : Tables->getJumpTables())
      for (const MachineBasicBlock *Target : Table.MBBs)
        add(Target->getNumber());
}

MachineFingerprint MachineFingerprint::of(const MachineFunction &MF) {
  MachineFingerprint Result;
  MachineHasher H;
  for (const MachineBasicBlock &MBB : MF) {
    H.addBlockHeader(MBB);
    for (const MachineInstr &MI : MBB.instrs()) {
      H.addInstruction(MI);
      Result.Instructions += !MI.isDebugInstr();
    }
  }
  H.addRegisters(MF.getRegInfo());
  H.addFrame(MF.getFrameInfo());
  H.addTables(MF);
  using Property = MachineFunctionProperties::Property;
  for (unsigned I = 0; I <= unsigned(Property::LastProperty); ++I)
    H.add(MF.getProperties().hasProperty(Property(I)));
  H.add(MF.getAlignment().value());
  Result.Hash = H.Hash;
  return Result;
}
