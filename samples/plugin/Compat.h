// Hides the differences between the LLVM versions that the sample supports.

#ifndef SAMPLE_COMPAT_H
#define SAMPLE_COMPAT_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace sample {
using namespace llvm;

#if LLVM_VERSION_MAJOR >= 23
template <typename PassT> using PassMixin = OptionalPassInfoMixin<PassT>;
using CondBranch = CondBrInst;

inline bool hasCondition(const CondBranch &) { return true; }
inline Instruction *createBranch(Value *Condition, BasicBlock *IfTrue,
                                 BasicBlock *IfFalse) {
  return CondBrInst::Create(Condition, IfTrue, IfFalse);
}
#else
template <typename PassT> using PassMixin = PassInfoMixin<PassT>;
using CondBranch = BranchInst;

inline bool hasCondition(const CondBranch &I) { return I.isConditional(); }
inline Instruction *createBranch(Value *Condition, BasicBlock *IfTrue,
                                 BasicBlock *IfFalse) {
  return BranchInst::Create(IfTrue, IfFalse, Condition);
}
#endif

} // namespace sample

#endif
