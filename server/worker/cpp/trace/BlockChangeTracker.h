// Narrows a loop pass's change in a large function to the blocks that differ,
// so that the audits need not walk the whole function for each of its loops.
//
// Every block is still hashed after every run, so a change far from the loop is
// found like any other.

#ifndef PASSLENS_TRACE_BLOCKCHANGETRACKER_H
#define PASSLENS_TRACE_BLOCKCHANGETRACKER_H

#include "trace/IRFingerprint.h"

namespace passlens {

/// Describes a change that is confined to the instructions of a few blocks. The
/// CFG and the entry block are as before. No instruction uses one that was
/// removed from those blocks, and none is used by one that is in no block.
struct BlockChange {
  /// These are in the order of the function.
  SmallVector<BasicBlock *> Blocks;
  /// Both cover the function's own item and the blocks.
  IRFingerprint Before, After;
  /// These are the digests of the whole function.
  uint64_t DigestBefore = 0, DigestAfter = 0;

  /// These two are computed once for all consecutive block changes.
  DominatorTree &domTree() const {
    return DT ? *DT : DT.emplace(*Blocks.front()->getParent());
  }
  LoopInfo &loops() const { return LI ? *LI : LI.emplace(domTree()); }

private:
  friend class BlockChangeTracker;
  mutable std::optional<DominatorTree> DT;
  mutable std::optional<LoopInfo> LI;
};

class BlockChangeTracker {
public:
  /// Returns digestOf(F), and remembers its parts.
  uint64_t scan(const Function &F, const IRFingerprint &Latest);
  /// Returns the change between the last two scans, and applies it to Latest,
  /// which is F's fingerprint from when it had that digest. Returns null if the
  /// change is not confined to a few blocks.
  const BlockChange *narrow(Function &F, IRFingerprint &Latest,
                            uint64_t Digest);

private:
  struct Digests {
    uint64_t Whole = 0;
    std::vector<BlockDigest> Parts;
    std::vector<uint8_t> NameTable;
  };
  /// Locates a changed block's items in the earlier fingerprint.
  struct Span {
    size_t Begin, End, NewSize;
  };

  bool findChangedBlocks(Function &F, const IRFingerprint &Latest);
  bool leavesDanglingUses(const IRFingerprint &Latest) const;
  void apply(IRFingerprint &Latest);

  Digests Previous, Current;
  BlockChange Found;
  SmallVector<Span> Spans;
  IRFingerprint Scratch;
};

} // namespace passlens

#endif
