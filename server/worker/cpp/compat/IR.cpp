// Reads the parts of the IR and of remarks that are private or vary by version.

#include "compat/IR.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace passlens;

ArrayRef<uint8_t> compat::nameTable(const Function &F) {
  const ValueSymbolTable *Names = F.getValueSymbolTable();
  if (!Names || Names->empty())
    return {};
  // The buckets are followed by a sentinel, and then by their hashes.
  size_t Buckets = Names->vmap.NumBuckets;
  return {reinterpret_cast<const uint8_t *>(Names->vmap.TheTable),
          (Buckets + 1) * sizeof(void *) + Buckets * sizeof(unsigned)};
}

const MDNode *compat::locationOf(const DbgRecord &Record) {
  return Record.DbgLoc.getAsMDNode();
}

// LLVM 23 splits BranchInst into two classes, which are both spelt `br`.
bool compat::isBranch(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  return I && StringRef(I->getOpcodeName()) == "br";
}

const Value *compat::branchCondition(const Value &V) {
  if (!isBranch(V) || cast<Instruction>(V).getNumSuccessors() < 2)
    return nullptr;
  return cast<Instruction>(V).getOperand(0);
}

template <typename AssemblyT> static std::string joined(const AssemblyT &Asm) {
  std::string Text;
  if constexpr (std::is_same_v<AssemblyT, std::string>)
    Text = Asm;
  else
    for (const auto &Fragment : Asm)
      Text += Fragment.Asm;
  return Text;
}

std::string compat::moduleAssembly(const Module &M) {
  return joined(M.getModuleInlineAsm());
}

const ValueHandleBase *compat::nextHandle(const ValueHandleBase &Handle) {
  return Handle.Next;
}

size_t compat::printedArguments(const DiagnosticInfoOptimizationBase &Remark) {
  return std::min<size_t>(Remark.FirstExtraArgIndex, Remark.getArgs().size());
}
