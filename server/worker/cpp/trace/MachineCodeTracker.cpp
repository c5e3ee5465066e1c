// Scans machine functions for changes since their last fingerprint.

#include "trace/MachineCodeTracker.h"

using namespace passlens;

ValuePos passlens::positionOf(const MachineBasicBlock &MBB) {
  const MachineFunction &MF = *MBB.getParent();
  ValuePos P = positionOf(MF.getFunction()).value_or(ValuePos{0});
  P.Block = std::distance(MF.begin(), MBB.getIterator());
  return P;
}

ValuePos passlens::positionOf(const MachineInstr &MI) {
  ValuePos P = positionOf(*MI.getParent());
  P.Instruction =
      std::distance(MI.getParent()->instr_begin(), MI.getIterator());
  return P;
}

MachineCodeTracker::MachineCodeTracker(Module &M, const MachineModuleInfo &MMI,
                                       Lookup Find)
    : MMI(MMI), Find(std::move(Find)) {
  for (Function &F : M) {
    MachineFunction *MF = find(F);
    if (!MF)
      continue;
    State &S = States[&F];
    S.Latest = MachineFingerprint::of(*MF);
    ValuePos P = positionOf(MF->front());
    for (const MachineBasicBlock &MBB : *MF) {
      P.Instruction = 0;
      for (const MachineInstr &MI : MBB.instrs()) {
        S.Origins[&MI] = {P, MI.getOpcode()};
        ++P.Instruction;
      }
      ++P.Block;
    }
  }
}

MachineFunction *MachineCodeTracker::find(Function &F) const {
  MachineFunction *MF = Find(F);
  return MF && !MF->empty() ? MF : nullptr;
}

void MachineCodeTracker::scan(Function &F, ChangeSet &Found) {
  MachineFunction *MF = find(F);
  State &S = States[&F];
  std::optional<MachineFingerprint> Now;
  if (MF)
    Now = MachineFingerprint::of(*MF);
  if (Now && S.Latest ? Now->Hash == S.Latest->Hash : !Now && !S.Latest)
    return;
  // Without machine code, the function is as large as its IR.
  auto Size = [&](const std::optional<MachineFingerprint> &Code) -> int {
    return Code ? Code->Instructions : F.getInstructionCount();
  };
  Found.Growth += Size(Now) - Size(S.Latest);
  Found.MachineChanges.push_back(&F);
  S.Latest = Now;

  // A new instruction may get the address of a deleted one.
  decltype(S.Origins) Earlier;
  Earlier.swap(S.Origins);
  if (!MF || Earlier.empty())
    return;
  for (const MachineBasicBlock &MBB : *MF)
    for (const MachineInstr &MI : MBB.instrs())
      if (auto It = Earlier.find(&MI);
          It != Earlier.end() && It->second.Opcode == MI.getOpcode())
        S.Origins.insert(*It);
}

std::optional<ValuePos>
MachineCodeTracker::originOf(const MachineInstr &MI) const {
  auto Of = States.find(&MI.getMF()->getFunction());
  if (Of == States.end())
    return std::nullopt;
  auto It = Of->second.Origins.find(&MI);
  if (It == Of->second.Origins.end())
    return std::nullopt;
  return It->second.Position;
}
