// Hashes the instructions, blocks, registers and frame of a machine function.

#include "trace/MachineFingerprint.h"
#include "trace/FastHasher.h"
#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace passlens;

static void addOperand(FastHasher &H, const MachineOperand &MO) {
  if (MO.isReg()) {
    H(compat::rawRegisterOperand(MO));
    return;
  }
  H(uint64_t(MO.getType()) | uint64_t(MO.getTargetFlags()) << 8);
  if (MO.isImm())
    H(MO.getImm());
  else if (MO.isMBB())
    H(MO.getMBB()->getNumber());
  else if (MO.isFI())
    H(MO.getIndex());
  else if (MO.isRegMask())
    H(MO.getRegMask());
  else if (MO.isRegLiveOut())
    H(MO.getRegLiveOut());
  else
    H(size_t(hash_value(MO)));
}

[[gnu::flatten]] static uint64_t hashInstruction(const MachineInstr &MI) {
  FastHasher H;
  H(MI.getOpcode() | uint64_t(MI.getFlags()) << 32, MI.getDebugLoc().get(),
    MI.peekDebugInstrNum() | uint64_t(MI.getNumOperands()) << 32);
  for (const MachineOperand &MO : MI.operands())
    addOperand(H, MO);
  for (const MachineMemOperand *Access : MI.memoperands())
    H(Access->getOpaqueValue(), Access->getOffset(),
      Access->getMemoryType().getUniqueRAWLLTData(),
      Access->getBaseAlign().value() << 16 | Access->getFlags());
  if (MI.getPreInstrSymbol() || MI.getPostInstrSymbol())
    H(MI.getPreInstrSymbol(), MI.getPostInstrSymbol());
  return H.get();
}

static void addBlockHeader(FastHasher &H, const MachineBasicBlock &MBB) {
  H(MBB.getNumber(), MBB.getBasicBlock(), MBB.getAlignment().value(),
    MBB.isEHPad() | MBB.hasAddressTaken() << 1 | MBB.isEHFuncletEntry() << 2,
    MBB.getCallFrameSize(), unsigned(MBB.getSectionID().Type),
    MBB.getSectionID().Number, MBB.succ_size());
  for (auto It = MBB.succ_begin(); It != MBB.succ_end(); ++It)
    H((*It)->getNumber(), MBB.getSuccProbability(It).getNumerator());
  for (const auto &LiveIn : MBB.liveins_dbg())
    H(unsigned(LiveIn.PhysReg), LiveIn.LaneMask.getAsInteger());
}

static void addRegisters(FastHasher &H, const MachineRegisterInfo &MRI) {
  for (unsigned I = 0, Count = MRI.getNumVirtRegs(); I < Count; ++I) {
    Register Reg = Register::index2VirtReg(I);
    H(FastHasher()(MRI.getRegClassOrRegBank(Reg).getOpaqueValue(),
                   compat::rawTypeOf(MRI, Reg), MRI.getSimpleHint(Reg).id())
          .get());
  }
  for (auto [Physical, Virtual] : MRI.liveins())
    H(Physical.id(), Virtual.id());
}

static void addFrame(FastHasher &H, const MachineFrameInfo &Frame) {
  H(Frame.getStackSize(), Frame.getOffsetAdjustment(),
    Frame.getMaxAlign().value(), Frame.adjustsStack(), Frame.hasCalls(),
    Frame.getMaxCallFrameSize(), Frame.getLocalFrameSize(),
    Frame.getCalleeSavedInfo().size());
  for (int I = Frame.getObjectIndexBegin(); I < Frame.getObjectIndexEnd(); ++I)
    if (!Frame.isDeadObjectIndex(I))
      H(I, Frame.getObjectOffset(I), Frame.getObjectSize(I),
        Frame.getObjectAlign(I).value(), Frame.getStackID(I));
}

static void addTables(FastHasher &H, const MachineFunction &MF) {
  H(MF.getConstantPool()->getConstants().size());
  if (const MachineJumpTableInfo *Tables = MF.getJumpTableInfo())
    for (const MachineJumpTableEntry &Table : Tables->getJumpTables())
      for (const MachineBasicBlock *Target : Table.MBBs)
        H(Target->getNumber());
}

MachineFingerprint MachineFingerprint::of(const MachineFunction &MF) {
  MachineFingerprint Result;
  FastHasher H;
  bool HasDebugInstrs = false;
  for (const MachineBasicBlock &MBB : MF) {
    addBlockHeader(H, MBB);
    for (const MachineInstr &MI : MBB.instrs()) {
      H(hashInstruction(MI));
      Result.Instructions += !MI.isDebugInstr();
      HasDebugInstrs |= MI.isDebugInstr();
    }
  }
  addRegisters(H, MF.getRegInfo());
  addFrame(H, MF.getFrameInfo());
  addTables(H, MF);
  using Property = MachineFunctionProperties::Property;
  // This property only adds rules for debug instructions.
  const Property ForDebugInstrs = Property::TracksDebugUserValues;
  for (unsigned I = 0; I <= unsigned(Property::LastProperty); ++I)
    if (HasDebugInstrs || Property(I) != ForDebugInstrs)
      H(MF.getProperties().hasProperty(Property(I)));
  Result.HashForVerifier = H(MF.getAlignment().value()).get();
  Result.Hash = H(MF.getProperties().hasProperty(ForDebugInstrs)).get();
  return Result;
}
