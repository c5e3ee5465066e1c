// Checks a cached MemorySSA against the IR, as a whole or where it changed.

#ifndef PASSLENS_AUDIT_VERIFYMEMORYSSA_H
#define PASSLENS_AUDIT_VERIFYMEMORYSSA_H

#include "audit/Problem.h"
#include "audit/RecomputedAnalyses.h"
#include "llvm/Analysis/MemorySSA.h"

namespace passlens {

/// Set KnowsCallees if alias analysis may know that a call touches no memory.
MaybeMismatch findMismatch(const MemorySSA &Cached, RecomputedAnalyses &Now,
                           bool KnowsCallees);

/// Gives the same answers over consecutive block changes. It hashes the
/// accesses of every block, and checks the blocks that a difference can affect.
class IncrementalMemorySSAVerifier {
public:
  MaybeMismatch findMismatch(const MemorySSA &Cached, RecomputedAnalyses &Now,
                             bool KnowsCallees, const BlockChange &C);

private:
  struct BlockAccesses {
    uint64_t Digest;
    const MemoryAccess *LastDef;
  };
  SmallVector<BasicBlock *, 32> update(const MemorySSA &Cached,
                                       RecomputedAnalyses &Now,
                                       const BlockChange &C);

  std::vector<BlockAccesses> Blocks;
  /// This is the function's digest when Blocks were found to match it.
  uint64_t VerifiedAt = 0;
};

} // namespace passlens

#endif
