// Reads the private state of ScalarEvolution and BranchProbabilityInfo.

#include "compat/AnalysisResults.h"
#include "compat/Detect.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace passlens;

bool compat::isEmpty(const ScalarEvolution &SE) {
  return SE.ValueExprMap.empty() && SE.BackedgeTakenCounts.empty();
}

const SCEV *compat::storedExpression(const ScalarEvolution &SE, Value &V) {
  auto Entry = SE.ValueExprMap.find_as(&V);
  if (Entry == SE.ValueExprMap.end())
    return nullptr;
  return Entry->second;
}

SmallVector<const SCEV *, 2> compat::storedExitCounts(const ScalarEvolution &SE,
                                                      const Loop &L) {
  SmallVector<const SCEV *, 2> Counts;
  auto Entry = SE.BackedgeTakenCounts.find(&L);
  if (Entry != SE.BackedgeTakenCounts.end() && Entry->second.isComplete())
    for (auto &Exit : Entry->second.ExitNotTaken)
      Counts.push_back(Exit.ExactNotTaken);
  return Counts;
}

bool compat::mayBeReached(ScalarEvolution &SE, const BasicBlock &BB) {
  SmallPtrSet<BasicBlock *, 32> Reachable;
  SE.getReachableBlocks(Reachable, const_cast<Function &>(*BB.getParent()));
  return Reachable.count(&BB);
}

template <typename InfoT, typename BlockT>
static std::optional<BranchProbability>
storedProbability(const InfoT &BPI, const BlockT &BB, unsigned Successor) {
  using Table = decltype(BPI.Probs);
  if constexpr (std::is_same_v<typename Table::value_type, BranchProbability>) {
    // A start is one more than the index of the block's first edge.
    unsigned Block = BB.getNumber();
    size_t Start = Block < BPI.EdgeStarts.size() ? BPI.EdgeStarts[Block] : 0;
    if (Start && Start + Successor <= BPI.Probs.size())
      return BPI.Probs[Start - 1 + Successor];
  } else {
    auto Known = BPI.Probs.find({&BB, Successor});
    if (Known != BPI.Probs.end())
      return Known->second;
  }
  return std::nullopt;
}

SmallVector<BranchProbability, 2>
compat::storedProbabilities(const BranchProbabilityInfo &BPI,
                            const BasicBlock &BB) {
  SmallVector<BranchProbability, 2> All;
  for (unsigned I = 0, E = succ_size(&BB); I != E; ++I)
    if (auto Known = storedProbability(BPI, BB, I))
      All.push_back(*Known);
  return All;
}

ConstantRange compat::constantRange(const Value &V, bool Signed,
                                    const SimplifyQuery &Query) {
  return firstThatCompiles(
      Query, ALT(computeConstantRange(&V, Signed, It)),
      ALT(computeConstantRange(&V, Signed, true, It.AC, It.CxtI, It.DT)));
}
