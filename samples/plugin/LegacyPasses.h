// Defines passes for the legacy pass manager that each break one rule, unless
// Correct is set.

#ifndef SAMPLE_LEGACYPASSES_H
#define SAMPLE_LEGACYPASSES_H

#include "FunctionPasses.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Pass.h"

namespace sample {

/// Swaps the operands of a multiplication, and reports no change.
template <bool Correct> struct LegacyCommute : FunctionPass {
  static inline char ID;
  LegacyCommute() : FunctionPass(ID) {}

  bool runOnFunction(Function &F) override {
    FunctionAnalysisManager Unused;
    return !Commute<Correct>().run(F, Unused).areAllPreserved();
  }
};

/// Splits a block before a store, and preserves the dominator tree without
/// updating it.
template <bool Correct> struct LegacySplit : FunctionPass {
  static inline char ID;
  LegacySplit() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<DominatorTreeWrapperPass>();
    AU.addPreserved<DominatorTreeWrapperPass>();
  }

  bool runOnFunction(Function &F) override {
    auto *Store = findFirst<StoreInst>(F);
    if (!Store)
      return false;
    Store->getParent()->splitBasicBlock(Store, "tail");
    if (Correct)
      getAnalysis<DominatorTreeWrapperPass>().getDomTree().recalculate(F);
    return true;
  }
};

/// Marks the first use of a virtual register as its last, for `llc -run-pass`.
/// After register allocation, it takes the first use that has no such mark.
template <bool Correct> struct MachineKill : MachineFunctionPass {
  static inline char ID;
  MachineKill() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    const MachineRegisterInfo &MRI = MF.getRegInfo();
    for (MachineInstr &MI : MF.front())
      for (MachineOperand &Use : MI.all_uses())
        if ((MRI.getNumVirtRegs() ? Use.getReg().isVirtual() : !Use.isKill()) &&
            (!Correct || MRI.hasOneUse(Use.getReg()))) {
          Use.setIsKill();
          return true;
        }
    return false;
  }
};

/// Takes the source from the first copy, and does not put it back.
template <bool Correct> struct MachineOperands : MachineFunctionPass {
  static inline char ID;
  MachineOperands() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    for (MachineInstr &MI : MF.front())
      if (MI.isCopy()) {
        MachineOperand Source = MI.getOperand(1);
        MI.removeOperand(1);
        if (Correct)
          MI.addOperand(Source);
        return true;
      }
    return false;
  }
};

/// Removes an empty block, but leaves it among its predecessor's successors.
template <bool Correct> struct MachineRemoveBlock : MachineFunctionPass {
  static inline char ID;
  MachineRemoveBlock() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    MachineBasicBlock &Last = MF.back();
    if (!Last.empty() || Last.pred_size() != 1)
      return false;
    if (Correct)
      (*Last.pred_begin())->removeSuccessor(&Last);
    Last.removeFromParent();
    return true;
  }
};

/// Gives the last instruction a stack slot that does not exist.
struct MachineMissingSlot : MachineFunctionPass {
  static inline char ID;
  MachineMissingSlot() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    int Missing = MF.getFrameInfo().getObjectIndexEnd();
    MF.back().back().addOperand(MachineOperand::CreateFI(Missing));
    return true;
  }
};

} // namespace sample

#endif
