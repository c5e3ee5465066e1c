// Defines loop and loop-nest passes that each break one rule, unless Correct is
// set.

#ifndef SAMPLE_LOOPPASSES_H
#define SAMPLE_LOOPPASSES_H

#include "FunctionPasses.h"
#include "llvm/Analysis/IVUsers.h"
#include "llvm/Analysis/LoopNestAnalysis.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace sample {

/// Folds the exit block's phis that have one entry, although LCSSA needs them.
template <bool Correct> struct FoldExits : PassMixin<FoldExits<Correct>> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    BasicBlock *Exit = L.getUniqueExitBlock();
    if (!Exit || !Exit->getSinglePredecessor() ||
        !FoldSingleEntryPHINodes(Exit))
      return PreservedAnalyses::all();
    if (Correct)
      formLCSSA(L, AR.DT, &AR.LI, &AR.SE);
    return getLoopPassPreservedAnalyses();
  }
};

/// Gives the preheader a second, equal edge to the header, after which it is no
/// preheader.
template <bool Correct>
struct RemovePreheader : PassMixin<RemovePreheader<Correct>> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    BasicBlock *Before = L.getLoopPreheader(), *Header = L.getHeader();
    if (!Before)
      return PreservedAnalyses::all();
    ReplaceInstWithInst(Before->getTerminator(),
                        createBranch(ConstantInt::getTrue(Header->getContext()),
                                     Header, Header));
    for (PHINode &Phi : Header->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(Before), Before);
    if (Correct)
      InsertPreheaderForLoop(&L, &AR.DT, &AR.LI, nullptr,
                             /*PreserveLCSSA=*/true);
    return getLoopPassPreservedAnalyses();
  }
};

/// Renames a header, and does not preserve MemorySSA even under loop-mssa.
template <bool Correct> struct RenameHeader : PassMixin<RenameHeader<Correct>> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    L.getHeader()->setName(L.getHeader()->getName() + ".seen");
    PreservedAnalyses PA = getLoopPassPreservedAnalyses();
    if (Correct && AR.MSSA)
      PA.preserve<MemorySSAAnalysis>();
    return PA;
  }
};

/// Adds a user of an innermost loop's counter. It preserves that loop's
/// iv-users, and forgets that the loops around it have results too.
template <bool Correct> struct UseCounter : PassMixin<UseCounter<Correct>> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &, LPMUpdater &) {
    PHINode *Counter = L.getCanonicalInductionVariable();
    if (!Counter || !L.isInnermost())
      return PreservedAnalyses::all();
    new FreezeInst(Counter, "frozen", L.getHeader()->getFirstInsertionPt());
    PreservedAnalyses PA = getLoopPassPreservedAnalyses();
    if (!Correct)
      PA.preserve<IVUsersAnalysis>();
    for (Loop *Outer = L.getParentLoop(); Correct && Outer;
         Outer = Outer->getParentLoop())
      LAM.invalidate(*Outer, PA);
    return PA;
  }
};

/// Makes a nest's inner loop run once, and still preserves the LoopNest.
template <bool Correct>
struct BreakInnerLoop : PassMixin<BreakInnerLoop<Correct>> {
  PreservedAnalyses run(LoopNest &Nest, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    Loop *Inner = Nest.getLoops().back();
    if (Nest.getNumLoops() < 2 || !Inner->getLoopLatch())
      return PreservedAnalyses::all();
    LAM.clear(*Inner, Inner->getName());
    breakLoopBackedge(Inner, AR.DT, AR.SE, AR.LI, AR.MSSA);
    PreservedAnalyses PA = getLoopPassPreservedAnalyses();
    if (!Correct)
      PA.preserve<LoopNestAnalysis>();
    return PA;
  }
};

} // namespace sample

#endif
