// Declares, for each audited analysis, a check of its cached result against the
// IR.
//
// LLVM's own checks abort, need assertions, or miss stale results. These return
// the mismatch and do not modify the result. They expect valid IR, and accept
// any result that a sound update could leave.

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
class RegionInfo;
} // namespace llvm

namespace passlens {

MaybeMismatch findMismatch(const DominatorTree &Cached,
                           RecomputedAnalyses &Now);
MaybeMismatch findMismatch(const PostDominatorTree &Cached,
                           RecomputedAnalyses &Now);
MaybeMismatch findMismatch(const LoopInfo &Cached, RecomputedAnalyses &Now);
MaybeMismatch findMismatch(const RegionInfo &Cached, RecomputedAnalyses &Now);

/// C is null if the function did not change. Strict also compares expressions
/// whose difference is not a constant.
MaybeMismatch findMismatch(const ScalarEvolution &Cached, LoopInfo &LI,
                           RecomputedAnalyses &Now, const Change *C,
                           bool Strict);
/// Strict also compares the weak estimates that come from a branch condition.
MaybeMismatch findMismatch(const BranchProbabilityInfo &Cached,
                           RecomputedAnalyses &Now, const Change &C,
                           bool Strict);

MaybeMismatch findMismatch(const DataDependenceGraph &Cached, const Loop &L);
MaybeMismatch findMismatch(const IVUsers &Cached, LoopInfo &LI,
                           RecomputedAnalyses &Now, const Change &C);
MaybeMismatch findMismatch(const LoopNest &Cached, const LoopInfo &LI);

MaybeMismatch findMismatch(const CallGraph &Cached, const Module &M);
MaybeMismatch findMismatch(const LazyCallGraph &Cached, const Function &F);

} // namespace passlens

#endif
