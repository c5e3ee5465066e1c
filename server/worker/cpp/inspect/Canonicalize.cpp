// Removes the names and orders that do not affect what a module means.

#include "inspect/Canonicalize.h"
#include "process/Channel.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/TargetParser/Triple.h"

using namespace passlens;

static void sortPhiEntries(Function &F) {
  DenseMap<const BasicBlock *, unsigned> Order;
  for (BasicBlock &BB : F)
    Order.try_emplace(&BB, Order.size());
  for (BasicBlock &BB : F)
    for (PHINode &Phi : BB.phis()) {
      std::multimap<unsigned, std::pair<BasicBlock *, Value *>> Entries;
      for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values()))
        Entries.insert({Order[From], {From, Incoming.get()}});
      for (auto [Index, Entry] : enumerate(make_second_range(Entries))) {
        Phi.setIncomingBlock(Index, Entry.first);
        Phi.setIncomingValue(Index, Entry.second);
      }
    }
}

static void removeNames(Function &F) {
  for (Argument &A : F.args())
    A.setName("");
  for (BasicBlock &BB : F) {
    BB.setName("");
    for (Instruction &I : BB)
      I.setName("");
  }
}

void passlens::sendCanonical(Module &M, const json::Object &Fields) {
  // Upgrading an intrinsic declares it anew, at the end of the module.
  std::multimap<StringRef, Function *> Declarations;
  for (Function &F : make_early_inc_range(M)) {
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
    else if (F.isDeclaration())
      Declarations.emplace(F.getName(), &F);
  }
  for (Function *F : make_second_range(Declarations))
    M.getFunctionList().splice(M.end(), M.getFunctionList(), F->getIterator());
  for (Function &F : M) {
    if (!boolField(Fields, "keeps_names"))
      removeNames(F);
    if (boolField(Fields, "sorts_phis"))
      sortPhiEntries(F);
  }
  // LLVM does this only when it reads bitcode.
  M.setDataLayout(UpgradeDataLayoutString(M.getDataLayoutStr(),
                                          Triple(M.getTargetTriple()).str()));
  M.setModuleIdentifier("");
  M.setSourceFileName("");
  send("canonical", text(to_string(M)));
}
