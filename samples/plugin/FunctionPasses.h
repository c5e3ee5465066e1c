// Defines function passes that each break one rule, unless Correct is set.

#ifndef SAMPLE_FUNCTIONPASSES_H
#define SAMPLE_FUNCTIONPASSES_H

#include "Compat.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace sample {
using namespace llvm;

template <typename T, typename TestT> T *findFirst(Function &F, TestT Test) {
  for (Instruction &I : instructions(F))
    if (auto *Found = dyn_cast<T>(&I); Found && Test(*Found))
      return Found;
  return nullptr;
}

template <typename T> T *findFirst(Function &F) {
  return findFirst<T>(F, [](T &) { return true; });
}

template <typename... AnalysisT> PreservedAnalyses preserving() {
  PreservedAnalyses PA;
  (PA.preserve<AnalysisT>(), ...);
  return PA;
}

inline PreservedAnalyses preservingCFG() {
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}

/// Hoists a multiplication into the entry block, whatever its operands are.
template <bool Correct> struct HoistMul : PassMixin<HoistMul<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Product = findFirst<BinaryOperator>(F, [](BinaryOperator &I) {
      return I.getOpcode() == Instruction::Mul &&
             (!Correct || (!I.getParent()->isEntryBlock() &&
                           none_of(I.operand_values(), IsaPred<Instruction>)));
    });
    if (!Product)
      return PreservedAnalyses::all();
    BasicBlock &Entry = F.getEntryBlock();
    Product->moveBefore(Entry, Entry.getTerminator()->getIterator());
    return preservingCFG();
  }
};

/// Splits a block before a store, and preserves AnalysisT without updating it.
template <typename AnalysisT, bool Correct>
struct Split : PassMixin<Split<AnalysisT, Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto *Store = findFirst<StoreInst>(F);
    if (!Store)
      return PreservedAnalyses::all();
    if (!Correct) {
      Store->getParent()->splitBasicBlock(Store, "tail");
      return preserving<AnalysisT>();
    }
    DomTreeUpdater Trees(FAM.getCachedResult<DominatorTreeAnalysis>(F),
                         FAM.getCachedResult<PostDominatorTreeAnalysis>(F),
                         DomTreeUpdater::UpdateStrategy::Eager);
    SplitBlock(Store->getParent(), Store, &Trees,
               FAM.getCachedResult<LoopAnalysis>(F), nullptr, "tail");
    return preserving<DominatorTreeAnalysis, PostDominatorTreeAnalysis,
                      LoopAnalysis>();
  }
};

/// Splits a block, and still preserves the CFG analyses.
template <bool Correct>
struct SplitPreservingCFG : PassMixin<SplitPreservingCFG<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (Split<LoopAnalysis, false>().run(F, FAM).areAllPreserved())
      return PreservedAnalyses::all();
    return Correct ? PreservedAnalyses::none() : preservingCFG();
  }
};

/// Inverts a branch, and leaves its probabilities the old way round.
template <bool Correct> struct SwapBranch : PassMixin<SwapBranch<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto *Branch = findFirst<CondBranch>(F, [](CondBranch &I) {
      return hasCondition(I) && isa<ICmpInst>(I.getCondition()) &&
             I.getCondition()->hasOneUse();
    });
    if (!Branch)
      return PreservedAnalyses::all();
    auto *Test = cast<ICmpInst>(Branch->getCondition());
    Test->setPredicate(Test->getInversePredicate());
    Branch->swapSuccessors();
    if (auto *BPI = FAM.getCachedResult<BranchProbabilityAnalysis>(F);
        BPI && Correct)
      BPI->swapSuccEdgesProbabilities(Branch->getParent());
    return preservingCFG();
  }
};

/// Repeats a store, and does not tell MemorySSA.
template <bool Correct>
struct DuplicateStore : PassMixin<DuplicateStore<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto *Store = findFirst<StoreInst>(F);
    if (!Store)
      return PreservedAnalyses::all();
    Instruction *Again = Store->clone();
    Again->insertAfter(Store);
    if (auto *Cached = FAM.getCachedResult<MemorySSAAnalysis>(F);
        Cached && Correct) {
      MemorySSAUpdater Updater(&Cached->getMSSA());
      MemoryUseOrDef *First = Cached->getMSSA().getMemoryAccess(Store);
      Updater.insertDef(
          cast<MemoryDef>(Updater.createMemoryAccessAfter(Again, First, First)),
          /*RenameUses=*/true);
    }
    PreservedAnalyses PA = preservingCFG();
    PA.preserve<MemorySSAAnalysis>();
    return PA;
  }
};

/// Halves a constant loop bound, and does not tell ScalarEvolution.
template <bool Correct>
struct HalveLoopBound : PassMixin<HalveLoopBound<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
      ICmpInst *Test = L->getLatchCmpInst();
      auto *Bound = Test ? dyn_cast<ConstantInt>(Test->getOperand(1)) : nullptr;
      if (!Bound || SE.getSmallConstantTripCount(L) < 2)
        continue;
      Test->setOperand(
          1, ConstantInt::get(Bound->getType(), Bound->getValue().lshr(1)));
      if (Correct)
        SE.forgetLoop(L);
      PreservedAnalyses PA = preservingCFG();
      PA.preserve<ScalarEvolutionAnalysis>();
      return PA;
    }
    return PreservedAnalyses::all();
  }
};

/// Swaps the operands of a multiplication, and reports no change.
template <bool Correct> struct Commute : PassMixin<Commute<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Product = findFirst<BinaryOperator>(
        F, [](BinaryOperator &I) { return I.getOpcode() == Instruction::Mul; });
    if (Product)
      Product->swapOperands();
    return Product && Correct ? preservingCFG() : PreservedAnalyses::all();
  }
};

/// Erases a block by merging it into its predecessor, and reports no change. So
/// every analysis is preserved, including Polly's.
template <bool Correct> struct MergeBlocks : PassMixin<MergeBlocks<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Merged = any_of(
        F, [](BasicBlock &BB) { return MergeBlockIntoPredecessor(&BB); });
    return Merged && Correct ? PreservedAnalyses::none()
                             : PreservedAnalyses::all();
  }
};

/// Drops flags such as `nsw` from an instruction, and reports no change.
template <bool Correct> struct DropFlags : PassMixin<DropFlags<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Flagged = findFirst<Instruction>(
        F, [](Instruction &I) { return I.hasPoisonGeneratingFlags(); });
    if (Flagged)
      Flagged->dropPoisonGeneratingFlags();
    return Flagged && Correct ? preservingCFG() : PreservedAnalyses::all();
  }
};

/// Inverts a comparison and swaps the successors of its branch, whose weights
/// must be swapped too.
template <bool Correct>
struct SwapSuccessors : PassMixin<SwapSuccessors<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Compare = findFirst<ICmpInst>(F, [](ICmpInst &I) {
      return I.hasOneUse() && I.user_back()->getNumOperands() == 3 &&
             I.user_back()->isTerminator();
    });
    if (!Compare)
      return PreservedAnalyses::all();
    Instruction *Branch = Compare->user_back();
    BasicBlock *Taken = Branch->getSuccessor(0);
    Compare->setPredicate(Compare->getInversePredicate());
    Branch->setSuccessor(0, Branch->getSuccessor(1));
    Branch->setSuccessor(1, Taken);
    if (Correct)
      Branch->swapProfMetadata();
    return PreservedAnalyses::none();
  }
};

/// A build with -DSAMPLE_PATCHED mends bad-divide, for `passlens compare`.
#ifdef SAMPLE_PATCHED
constexpr bool IsPatched = true;
#else
constexpr bool IsPatched = false;
#endif

/// Turns a signed division by a power of two into a shift, which rounds
/// negative numbers the wrong way. The IR stays valid.
template <bool Correct>
struct DivideToShift : PassMixin<DivideToShift<Correct>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Quotient = findFirst<BinaryOperator>(F, [](BinaryOperator &I) {
      auto *By = dyn_cast<ConstantInt>(I.getOperand(1));
      return I.getOpcode() == Instruction::SDiv && By && !By->isNegative() &&
             By->getValue().isPowerOf2() &&
             (!(Correct || IsPatched) || I.isExact());
    });
    if (!Quotient)
      return PreservedAnalyses::all();
    unsigned Bits =
        cast<ConstantInt>(Quotient->getOperand(1))->getValue().logBase2();
    ReplaceInstWithInst(Quotient,
                        BinaryOperator::CreateAShr(
                            Quotient->getOperand(0),
                            ConstantInt::get(Quotient->getType(), Bits)));
    return preservingCFG();
  }
};

} // namespace sample

#endif
