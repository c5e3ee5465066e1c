// Recomputes a function's analyses on demand, outside any analysis manager, so
// that cached results can be compared with them.

#ifndef PASSLENS_AUDIT_RECOMPUTEDANALYSES_H
#define PASSLENS_AUDIT_RECOMPUTEDANALYSES_H

#include "passes/IRUnit.h"
#include "trace/BlockChangeTracker.h"
#include "llvm/Analysis/PostDominators.h"

namespace passlens {

class RecomputedAnalyses {
public:
  RecomputedAnalyses(Function &F, const TargetLibraryInfoImpl &Library,
                     const BlockChange *InBlocks = nullptr)
      : F(F), Library(Library), InBlocks(InBlocks) {}

  DominatorTree &domTree() {
    return InBlocks ? InBlocks->domTree() : DT ? *DT : DT.emplace(F);
  }
  PostDominatorTree &postDomTree() { return PDT ? *PDT : PDT.emplace(F); }
  LoopInfo &loops() {
    return InBlocks ? InBlocks->loops() : LI ? *LI : LI.emplace(domTree());
  }
  AssumptionCache &assumptions() { return AC ? *AC : AC.emplace(F); }
  TargetLibraryInfo &library() { return TLI ? *TLI : TLI.emplace(Library, &F); }
  /// SCEVs refer to loops by address, so this takes the cached LoopInfo, which
  /// must have been verified.
  ScalarEvolution &scalarEvolution(LoopInfo &Cached) {
    return SE ? *SE
              : SE.emplace(F, library(), assumptions(), domTree(), Cached);
  }

  /// Returns whether BB, which may dangle, is still one of F's blocks.
  bool isLive(const BasicBlock *BB) {
    if (Blocks.empty())
      for (const BasicBlock &Each : F)
        Blocks.insert(&Each);
    return Blocks.count(BB);
  }
  std::string describe(const BasicBlock *BB) {
    return isLive(BB) ? nameOf(*BB) : "a deleted block";
  }

  Function &F;

private:
  const TargetLibraryInfoImpl &Library;
  const BlockChange *InBlocks;
  std::optional<DominatorTree> DT;
  std::optional<PostDominatorTree> PDT;
  std::optional<LoopInfo> LI;
  std::optional<AssumptionCache> AC;
  std::optional<TargetLibraryInfo> TLI;
  std::optional<ScalarEvolution> SE;
  SmallPtrSet<const BasicBlock *, 32> Blocks;
};

} // namespace passlens

#endif
