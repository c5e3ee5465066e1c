// Verifies the cached dominator trees, loops and regions against the CFG.

#include "audit/VerifyAnalyses.h"
#include "llvm/Analysis/DominanceFrontier.h"
#include "llvm/Analysis/RegionInfo.h"

using namespace passlens;

static Mismatch listing(StringRef Lead, ArrayRef<const BasicBlock *> Blocks) {
  Mismatch M{Lead.str() + nameOf(*Blocks[0]), {Blocks.begin(), Blocks.end()}};
  if (Blocks.size() == 2)
    M.Detail += " and " + nameOf(*Blocks[1]);
  else if (Blocks.size() > 2)
    M.Detail += " and " + counted(Blocks.size() - 1, "more block");
  return M;
}

template <typename TreeT>
static MaybeMismatch checkTree(const TreeT &Cached, const TreeT &Recomputed,
                               RecomputedAnalyses &Now, StringRef Relation) {
  // The tree indexes its nodes by block numbers, which a pass may reassign.
  DenseMap<const BasicBlock *, const DomTreeNode *> Nodes(Now.F.size());
  SmallVector<const DomTreeNode *> Work;
  if (Cached.getRootNode())
    Work.push_back(Cached.getRootNode());
  while (!Work.empty()) {
    const DomTreeNode *Node = Work.pop_back_val();
    if (Nodes.try_emplace(Node->getBlock(), Node).second)
      append_range(Work, Node->children());
  }
  Nodes.erase(nullptr);

  auto Parent = [](const DomTreeNode *Node) -> const BasicBlock * {
    return Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
  };
  SmallVector<const BasicBlock *> Missing, Unreachable, Misplaced;
  size_t Found = 0;
  for (const BasicBlock &BB : Now.F) {
    const DomTreeNode *Old = Nodes.lookup(&BB), *New = Recomputed.getNode(&BB);
    Found += Old != nullptr;
    if (New && !Old)
      Missing.push_back(&BB);
    else if (Old && !New)
      Unreachable.push_back(&BB);
    else if (Old && Parent(Old) != Parent(New))
      Misplaced.push_back(&BB);
  }
  if (!Missing.empty())
    return listing("has no node for ", Missing);
  if (!Unreachable.empty())
    return listing("still has a node for the unreachable ", Unreachable);
  if (Found != Nodes.size())
    return Mismatch{"still has " +
                    counted(Nodes.size() - Found, "deleted block")};
  if (Misplaced.empty())
    return std::nullopt;
  const BasicBlock *BB = Misplaced.front();
  auto Mention = [&](const BasicBlock *P) {
    return P ? Now.describe(P) : "none";
  };
  return Mismatch{"gives " + Mention(Parent(Nodes[BB])) + " as the immediate " +
                      Relation.str() + " of " + nameOf(*BB) +
                      ", but recomputing it gives " +
                      Mention(Parent(Recomputed.getNode(BB))),
                  {Misplaced.begin(), Misplaced.end()}};
}

MaybeMismatch passlens::findMismatch(const DominatorTree &Cached,
                                     RecomputedAnalyses &Now) {
  return checkTree(Cached, Now.domTree(), Now, "dominator");
}

MaybeMismatch passlens::findMismatch(const PostDominatorTree &Cached,
                                     RecomputedAnalyses &Now) {
  const PostDominatorTree &Recomputed = Now.postDomTree();
  // Any block of an infinite loop is a valid root.
  auto StandsForLoop = [&](const BasicBlock *Root) {
    return Now.isLive(Root) && !succ_empty(Root) &&
           !is_contained(Recomputed.roots(), Root);
  };
  if (Cached.root_size() == Recomputed.root_size() &&
      any_of(Cached.roots(), StandsForLoop) &&
      any_of(Recomputed.roots(),
             [](const BasicBlock *BB) { return !succ_empty(BB); }))
    return std::nullopt;
  return checkTree(Cached, Recomputed, Now, "post-dominator");
}

MaybeMismatch passlens::findMismatch(const LoopInfo &Cached,
                                     RecomputedAnalyses &Now) {
  auto Where = [&](const Loop *L) {
    return L ? "the loop " + Now.describe(L->getHeader()) + " at depth " +
                   std::to_string(L->getLoopDepth())
             : "no loop";
  };
  for (const BasicBlock &BB : Now.F) {
    if (!Now.domTree().isReachableFromEntry(&BB))
      continue;
    const Loop *Old = Cached.getLoopFor(&BB),
               *New = Now.loops().getLoopFor(&BB);
    const Loop *A = Old, *B = New;
    while (A && B && A->getHeader() == B->getHeader() && A->contains(&BB)) {
      A = A->getParentLoop();
      B = B->getParentLoop();
    }
    if (A && B && A->getHeader() == B->getHeader())
      return Mismatch{"maps " + nameOf(BB) + " to " + Where(A) +
                          ", but omits it from that loop's blocks",
                      {&BB}};
    if (A || B)
      return Mismatch{"has " + nameOf(BB) + " in " + Where(Old) +
                          ", but recomputing it puts that block in " +
                          Where(New),
                      {&BB}};
  }
  for (const Loop *L : Cached.getLoopsInPreorder())
    if (!all_of(L->blocks(), [&](BasicBlock *BB) { return Now.isLive(BB); }))
      return Mismatch{Now.isLive(L->getHeader())
                          ? "still has a deleted block in " + Where(L)
                          : "still has a loop whose header was deleted"};
  return std::nullopt;
}

MaybeMismatch passlens::findMismatch(const RegionInfo &Cached,
                                     RecomputedAnalyses &Now) {
  DominanceFrontier Frontier;
  Frontier.analyze(Now.domTree());
  RegionInfo Recomputed;
  Recomputed.recalculate(Now.F, &Now.domTree(), &Now.postDomTree(), &Frontier);
  auto Where = [&](const Region *R) {
    return !R ? "no region"
              : "the region " + Now.describe(R->getEntry()) + " => " +
                    (R->getExit() ? Now.describe(R->getExit()) : "return");
  };
  for (BasicBlock &BB : Now.F) {
    const Region *Old = Cached.getRegionFor(&BB),
                 *New = Recomputed.getRegionFor(&BB);
    if (New && (!Old || Old->getEntry() != New->getEntry() ||
                Old->getExit() != New->getExit()))
      return Mismatch{"has " + nameOf(BB) + " in " + Where(Old) +
                          ", but recomputing it puts that block in " +
                          Where(New),
                      {&BB}};
  }
  return std::nullopt;
}
