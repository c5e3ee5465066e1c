// Verifies the cached results that belong to one loop: DDG, IVUsers, LoopNest.

#include "audit/DescribeChange.h"
#include "audit/VerifyAnalyses.h"
#include "llvm/Analysis/DDG.h"
#include "llvm/Analysis/IVUsers.h"
#include "llvm/Analysis/LoopNestAnalysis.h"

using namespace passlens;

static std::string ofLoop(const Loop &L) {
  return "of the loop " + nameOf(*L.getHeader()) + " ";
}

MaybeMismatch passlens::findMismatch(const DataDependenceGraph &Cached,
                                     const Loop &L) {
  SmallPtrSet<const Instruction *, 32> Known;
  for (const DDGNode *Node : Cached)
    if (const auto *Simple = dyn_cast<SimpleDDGNode>(Node))
      Known.insert(Simple->getInstructions().begin(),
                   Simple->getInstructions().end());
  std::vector<ProblemSite> Missing;
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB)
      if (!Known.erase(&I))
        Missing.push_back(&I);
  if (Known.empty() && Missing.empty())
    return std::nullopt;
  std::string Detail = ofLoop(L);
  if (!Known.empty())
    Detail += "still has " + counted(Known.size(), "instruction") +
              " that the loop no longer contains" +
              (Missing.empty() ? "" : ", and ");
  if (!Missing.empty())
    Detail += "has no node for " + counted(Missing.size(), "new instruction");
  Missing.insert(Missing.begin(), L.getHeader());
  return Mismatch{Detail, std::move(Missing)};
}

MaybeMismatch passlens::findMismatch(const IVUsers &Cached, LoopInfo &LI,
                                     RecomputedAnalyses &Now, const Change &C) {
  SmallPtrSet<const Instruction *, 16> Known;
  for (const IVStrideUse &Entry : Cached) {
    const Instruction *User = Entry.getUser();
    Known.insert(User);
    if (!is_contained(User->operand_values(), Entry.getOperandValToReplace()))
      return Mismatch{ofLoop(*Cached.getLoop()) + "lists a use by the " +
                          User->getOpcodeName() + " in " +
                          nameOf(*User->getParent()) +
                          ", which no longer has that operand",
                      {User}};
  }
  // Only rewritten users count, since a recomputed result may find old users
  // that the cached one soundly omits.
  std::vector<Instruction *> Rewritten = rewrittenInstructions(C);
  IVUsers Recomputed(Cached.getLoop(), &Now.assumptions(), &LI, &Now.domTree(),
                     &Now.scalarEvolution(LI));
  for (const IVStrideUse &Entry : Recomputed)
    if (Instruction *User = Entry.getUser();
        !Known.count(User) && is_contained(Rewritten, User))
      return Mismatch{ofLoop(*Cached.getLoop()) + "lacks the use of " +
                          nameOf(*Entry.getOperandValToReplace()) + " by the " +
                          User->getOpcodeName() + " in " +
                          nameOf(*User->getParent()),
                      {User}};
  return std::nullopt;
}

MaybeMismatch passlens::findMismatch(const LoopNest &Cached,
                                     const LoopInfo &LI) {
  SmallVector<Loop *, 4> Live = LI.getLoopsInPreorder();
  for (const Loop *L : Cached.getLoops())
    if (!is_contained(Live, L))
      return Mismatch{"still has a deleted loop"};
  const Loop &Root = Cached.getOutermostLoop();
  if (!Root.isOutermost())
    return Mismatch{"has " + nameOf(*Root.getHeader()) +
                        " as its outermost loop, but that loop is now inside " +
                        nameOf(*Root.getParentLoop()->getHeader()),
                    {Root.getHeader()}};
  for (const Loop *L : Live)
    if (Root.contains(L) != is_contained(Cached.getLoops(), L))
      return Mismatch{
          (Root.contains(L) ? "lacks the loop " : "still has the loop ") +
              nameOf(*L->getHeader()),
          {L->getHeader()}};
  if (!is_sorted(Cached.getLoops(), [](const Loop *A, const Loop *B) {
        return A->getLoopDepth() < B->getLoopDepth();
      }))
    return Mismatch{
        "lists its loops in an order that no longer follows their depth",
        {Root.getHeader()}};
  return std::nullopt;
}
