// Checks the two forms that loop passes must keep: LCSSA and loop-simplify.

#ifndef PASSLENS_AUDIT_VERIFYLOOPFORMS_H
#define PASSLENS_AUDIT_VERIFYLOOPFORMS_H

#include "audit/Problem.h"
#include "llvm/Analysis/LoopInfo.h"

namespace passlens {

/// Returns each use of a value outside its loop that bypasses an exit phi.
std::vector<Problem> findLcssaViolations(const DominatorTree &DT,
                                         const LoopInfo &LI);
std::vector<Problem> findLcssaViolations(Function &F);
/// Returns whether a violation has its definition or its use in these blocks.
bool hasLcssaViolation(ArrayRef<BasicBlock *> Blocks, const DominatorTree &DT,
                       const LoopInfo &LI);

/// Returns what the loop lacks for loop-simplify form, if anything.
std::optional<Problem> findLoopFormViolation(const Loop &L);

} // namespace passlens

#endif
