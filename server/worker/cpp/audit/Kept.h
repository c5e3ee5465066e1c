// For each audited analysis: how a result that was kept differs from the IR.
//
// LLVM's own checks abort, exist only with assertions, or pass stale results.
// These report, and leave the result as it is. They expect valid IR, and they
// accept whatever a sound update can leave that a fresh result would not have.

#ifndef PASSLENS_AUDIT_KEPT_H
#define PASSLENS_AUDIT_KEPT_H

#include "audit/Fresh.h"
#include "audit/Problem.h"
#include "trace/Changes.h"

namespace llvm {
class BranchProbabilityInfo;
class CallGraph;
class DataDependenceGraph;
class IVUsers;
class MemorySSA;
class RegionInfo;
} // namespace llvm

namespace passlens {

MaybeMismatch check(const DominatorTree &Kept, Fresh &Now);
MaybeMismatch check(const PostDominatorTree &Kept, Fresh &Now);
MaybeMismatch check(const LoopInfo &Kept, Fresh &Now);
MaybeMismatch check(const RegionInfo &Kept, Fresh &Now);

/// With KnowsCallees, alias analysis may have found a call to touch no memory.
MaybeMismatch check(const MemorySSA &Kept, Fresh &Now, bool KnowsCallees);

/// C is null if the function is untouched. Strict also compares expressions
/// whose difference is not a constant.
MaybeMismatch check(const ScalarEvolution &Kept, LoopInfo &LI, Fresh &Now,
                    const Change *C, bool Strict);
/// Strict also holds a pass to the weak guesses that come from a condition.
MaybeMismatch check(const BranchProbabilityInfo &Kept, Fresh &Now,
                    const Change &C, bool Strict);

MaybeMismatch check(const DataDependenceGraph &Kept, const Loop &L);
MaybeMismatch check(const IVUsers &Kept, LoopInfo &LI, Fresh &Now,
                    const Change &C);
MaybeMismatch check(const LoopNest &Kept, const LoopInfo &LI);

MaybeMismatch check(const CallGraph &Kept, const Module &M);
MaybeMismatch check(const LazyCallGraph &Kept, const Function &F);

} // namespace passlens

#endif
