// Verifies cached branch probabilities. Most are estimates, and a pass may keep
// an old one or make its own. So they are stale only if they do not add up,
// contradict new branch weights, or belong to the other successor.

#include "audit/VerifyAnalyses.h"
#include "compat/AnalysisResults.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/IR/ProfDataUtils.h"
#include <numeric>

using namespace passlens;

using Percentages = SmallVector<int, 2>;

static Percentages percentages(const BranchProbabilityInfo &BPI,
                               const Instruction &Branch) {
  Percentages All;
  for (BranchProbability Known :
       compat::storedProbabilities(BPI, *Branch.getParent()))
    All.push_back((Known.scale(200) + 1) / 2);
  return All;
}

static bool areClose(ArrayRef<int> A, ArrayRef<int> B) {
  return std::equal(A.begin(), A.end(), B.begin(), B.end(),
                    [](int X, int Y) { return std::abs(X - Y) <= 2; });
}

static std::string printed(ArrayRef<int> All) {
  return join(map_range(All, [](int P) { return std::to_string(P) + "%"; }),
              " : ");
}

static bool followsWeights(const Instruction &Branch, ArrayRef<int> Cached) {
  SmallVector<uint32_t> Weights;
  extractBranchWeights(Branch, Weights);
  uint64_t Sum = std::accumulate(Weights.begin(), Weights.end(), uint64_t(0));
  Percentages Written;
  for (uint64_t Weight : Weights)
    Written.push_back(Sum ? Weight * 100 / Sum : 0);
  return !Sum || areClose(Written, Cached);
}

MaybeMismatch passlens::findMismatch(const BranchProbabilityInfo &Cached,
                                     RecomputedAnalyses &Now, const Change &C,
                                     bool Strict) {
  DenseMap<const BasicBlock *, SmallVector<const BasicBlock *, 2>> Successors;
  if (C.touchesCFG())
    for (Edge E : C.Before.Edges)
      Successors[E.first].push_back(E.second);

  std::optional<BranchProbabilityInfo> Recomputed;
  for (const BasicBlock &BB : Now.F) {
    const Instruction &Branch = *BB.getTerminator();
    if (Branch.getNumSuccessors() < 2)
      continue;
    bool Rewired = C.touchesCFG() && !equal(Successors[&BB], successors(&BB));
    bool Weighted = hasValidBranchWeightMD(Branch);
    Percentages Old = percentages(Cached, Branch);
    if ((Weighted ? followsWeights(Branch, Old) : !Rewired) ||
        !Now.domTree().isReachableFromEntry(&BB))
      continue;
    if (!Recomputed)
      Recomputed.emplace(Now.F, Now.loops(), &Now.library(), &Now.domTree(),
                         &Now.postDomTree());
    Percentages New = percentages(*Recomputed, Branch);
    if (areClose(Old, New))
      continue;
    // A strong estimate comes from the CFG. A weak one comes from the
    // condition, which may have changed.
    bool IsSure = any_of(New, [&](int P) { return P >= (Strict ? 55 : 90); });
    bool IsNew = Successors[&BB].size() != New.size();
    if (Old.empty() && (Weighted || (IsSure && IsNew)))
      return Mismatch{"has no probabilities for the branch in " + nameOf(BB),
                      {&Branch}};
    if (Old.empty())
      continue;
    int Sum = std::accumulate(Old.begin(), Old.end(), 0);
    if (Old.size() != Branch.getNumSuccessors() ||
        std::abs(Sum - 100) > int(Old.size()))
      return Mismatch{"has " + printed(Old) + " for the " +
                          counted(Branch.getNumSuccessors(), "successor") +
                          " of " + nameOf(BB) +
                          ", which is not one each with a sum of 100%",
                      {&Branch}};
    bool Swapped = IsSure && Old.size() == 2 && areClose({Old[1], Old[0]}, New);
    if (Weighted || Swapped)
      return Mismatch{"has " + printed(Old) + " for the branch in " +
                          nameOf(BB) + ", but recomputing it gives " +
                          printed(New),
                      {&Branch}};
  }
  return std::nullopt;
}
