// Reads what an analysis result has stored, without making it compute more.

#ifndef PASSLENS_COMPAT_ANALYSISRESULTS_H
#define PASSLENS_COMPAT_ANALYSISRESULTS_H

#include "compat/LLVM.h"

namespace llvm {
class BranchProbabilityInfo;
struct SimplifyQuery;
} // namespace llvm

namespace passlens::compat {

bool isEmpty(const ScalarEvolution &SE);
/// Returns null if no expression is stored for V.
const SCEV *storedExpression(const ScalarEvolution &SE, Value &V);
/// Returns the exact count of each exit, or none unless all are stored.
SmallVector<const SCEV *, 2> storedExitCounts(const ScalarEvolution &SE,
                                              const Loop &L);
/// Returns false for a block behind a branch that SE knows is never taken.
bool mayBeReached(ScalarEvolution &SE, const BasicBlock &BB);

/// Returns the stored probabilities, which may be fewer than BB's successors.
SmallVector<BranchProbability, 2>
storedProbabilities(const BranchProbabilityInfo &BPI, const BasicBlock &BB);

ConstantRange constantRange(const Value &V, bool Signed,
                            const SimplifyQuery &Query);

} // namespace passlens::compat

#endif
