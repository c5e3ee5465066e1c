// Reads the parts of the IR and of remarks that are private or vary by version.

#include "compat/IR.h"
#include "compat/Detect.h"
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

bool compat::forEachNamedSince(const Function &F, ArrayRef<uint8_t> Earlier,
                               function_ref<void(const Value &)> Visit) {
  ArrayRef<uint8_t> Now = nameTable(F);
  if (Now.size() != Earlier.size() || Now == Earlier)
    return Now.size() == Earlier.size();
  const auto &Table = F.getValueSymbolTable()->vmap;
  const void *Tombstone = firstThatCompiles(Table, ALT(It.getTombstoneVal()),
                                            ALT((void)It, nullptr));
  auto *Old = reinterpret_cast<StringMapEntryBase *const *>(Earlier.data());
  auto HashAt = [&](StringMapEntryBase *const *Buckets, size_t Index) {
    return reinterpret_cast<const unsigned *>(Buckets + Table.NumBuckets +
                                              1)[Index];
  };
  for (size_t I = 0; I < Table.NumBuckets; ++I)
    if (const StringMapEntryBase *Entry = Table.TheTable[I];
        (Entry != Old[I] || HashAt(Table.TheTable, I) != HashAt(Old, I)) &&
        Entry && Entry != Tombstone)
      Visit(*static_cast<const ValueName *>(Entry)->getValue());
  return true;
}

void compat::withOnlyBlocks(Function &F, ArrayRef<BasicBlock *> Blocks,
                            function_ref<void()> Work) {
  BasicBlock *Entry = BasicBlock::Create(F.getContext());
  new UnreachableInst(F.getContext(), Entry);
  Entry->Parent = &F;
  ifItCompiles(F.front(), [&](auto &Real) -> decltype(void(Real.Number)) {
    static_cast<decltype(&Real)>(Entry)->Number = Real.Number;
  });
  // The plain list changes only the links, and no parent, name or number.
  auto &Visible = (simple_ilist<BasicBlock> &)F.BasicBlocks;
  simple_ilist<BasicBlock> Hidden;
  Hidden.splice(Hidden.end(), Visible);
  Visible.push_back(*Entry);
  SmallVector<simple_ilist<BasicBlock>::iterator> Places;
  for (BasicBlock *BB : Blocks) {
    Places.push_back(Hidden.erase(BB->getIterator()));
    Visible.push_back(*BB);
  }

  Work();

  for (BasicBlock *BB : reverse(Blocks)) {
    Visible.remove(*BB);
    Hidden.insert(Places.pop_back_val(), *BB);
  }
  Visible.remove(*Entry);
  Visible.splice(Visible.end(), Hidden);
  Entry->Parent = nullptr;
  delete Entry;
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
