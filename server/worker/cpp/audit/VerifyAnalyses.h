// For each audited analysis: how a result that was kept differs from the IR.
//
// LLVM's own checks abort, exist only with assertions, or pass stale results.
// These report, and leave the result as it is. They expect valid IR, and they
// accept whatever a sound update can leave that a fresh result would not have.

#ifndef PASSLENS_AUDIT_VERIFYANALYSES_H
#define PASSLENS_AUDIT_VERIFYANALYSES_H

#include "audit/Problem.h"
#include "audit/RecomputedAnalyses.h"
#include "trace/ChangeTracker.h"

namespace llvm {
class BranchProbabilityInfo;
class CallGraph;
class DataDependenceGraph;
class IVUsers;
class MemorySSA;
class RegionInfo;
} // namespace llvm

namespace passlens {

MaybeMismatch verifyCached(const DominatorTree &Cached,
                           RecomputedAnalyses &Now);
MaybeMismatch verifyCached(const PostDominatorTree &Cached,
                           RecomputedAnalyses &Now);
MaybeMismatch verifyCached(const LoopInfo &Cached, RecomputedAnalyses &Now);
MaybeMismatch verifyCached(const RegionInfo &Cached, RecomputedAnalyses &Now);

/// With KnowsCallees, alias analysis may have found a call to touch no memory.
MaybeMismatch verifyCached(const MemorySSA &Cached, RecomputedAnalyses &Now,
                           bool KnowsCallees);

/// C is null if the function is untouched. Strict also compares expressions
/// whose difference is not a constant.
MaybeMismatch verifyCached(const ScalarEvolution &Cached, LoopInfo &LI,
                           RecomputedAnalyses &Now, const Change *C,
                           bool Strict);
/// Strict also holds a pass to the weak guesses that come from a condition.
MaybeMismatch verifyCached(const BranchProbabilityInfo &Cached,
                           RecomputedAnalyses &Now, const Change &C,
                           bool Strict);

MaybeMismatch verifyCached(const DataDependenceGraph &Cached, const Loop &L);
MaybeMismatch verifyCached(const IVUsers &Cached, LoopInfo &LI,
                           RecomputedAnalyses &Now, const Change &C);
MaybeMismatch verifyCached(const LoopNest &Cached, const LoopInfo &LI);

MaybeMismatch verifyCached(const CallGraph &Cached, const Module &M);
MaybeMismatch verifyCached(const LazyCallGraph &Cached, const Function &F);

} // namespace passlens

#endif
