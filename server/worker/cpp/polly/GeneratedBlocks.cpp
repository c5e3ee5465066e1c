// Tells Polly's generated blocks from the original ones that are its fallback.

#include "polly/GeneratedBlocks.h"

using namespace passlens;

void GeneratedBlocks::generated(
    unsigned Id, const Region &R,
    const SmallPtrSetImpl<const BasicBlock *> &Old) {
  // The region's own dominator tree may be stale.
  DominatorTree DT(*R.getEntry()->getParent());
  SmallVector<BasicBlock *> Blocks;
  DT.getDescendants(R.getEntry(), Blocks);
  for (BasicBlock *BB : Blocks)
    if (Old.count(BB) && !(R.getExit() && DT.dominates(R.getExit(), BB)))
      Origins[BB] = {BB, Id, /*IsFallback=*/true};

  // The run-time check's branch is the last one before the fallback.
  const DomTreeNode *Check = DT.getNode(R.getEntry());
  while (Check && (Old.count(Check->getBlock()) ||
                   Check->getBlock()->getSingleSuccessor()))
    Check = Check->getIDom();
  if (!Check)
    return;
  DT.getDescendants(Check->getBlock()->getTerminator()->getSuccessor(0),
                    Blocks);
  for (BasicBlock *BB : Blocks)
    Origins[BB] = {BB, Id, /*IsFallback=*/false};
}

const GeneratedBlocks::BlockOrigin *
GeneratedBlocks::originOf(const BasicBlock *BB) const {
  auto It = Origins.find(BB);
  return It != Origins.end() && It->second.Block ? &It->second : nullptr;
}

json::Value GeneratedBlocks::provenanceOf(const Region &R) const {
  std::optional<unsigned> Scop;
  bool Generated = false, Fallback = false;
  for (const BasicBlock *BB : R.blocks())
    if (const BlockOrigin *B = originOf(BB)) {
      Scop = std::max(Scop.value_or(0), B->Scop);
      (B->IsFallback ? Fallback : Generated) = true;
    }
  if (!Scop)
    return nullptr;
  return json::Object{
      {"scop", *Scop}, {"generated", Generated}, {"fallback", Fallback}};
}

json::Array GeneratedBlocks::save(const Function &F) const {
  json::Array Saved;
  for (const BasicBlock &BB : F) {
    const BlockOrigin *B = originOf(&BB);
    Saved.push_back(B ? json::Array{B->Scop, B->IsFallback} : json::Array());
  }
  return Saved;
}

void GeneratedBlocks::restore(Function &F, const json::Array &Saved) {
  for (auto [BB, Entry] : zip(F, Saved))
    if (const json::Array &B = *Entry.getAsArray(); !B.empty())
      Origins[&BB] = {&BB, unsigned(*B[0].getAsInteger()),
                      *B[1].getAsBoolean()};
}
