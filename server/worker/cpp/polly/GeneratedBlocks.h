// Remembers each SCoP's generated blocks, and the original ones it replaces.

#ifndef PASSLENS_POLLY_GENERATEDBLOCKS_H
#define PASSLENS_POLLY_GENERATEDBLOCKS_H

#include "trace/ValuePos.h"
#include "llvm/Analysis/RegionInfo.h"

namespace passlens {

class GeneratedBlocks {
public:
  /// Records that code was generated for the SCoP Id with the region R. Old
  /// holds the blocks that the function had before.
  void generated(unsigned Id, const Region &R,
                 const SmallPtrSetImpl<const BasicBlock *> &Old);
  /// Returns the protocol's ScopAncestor, or null.
  json::Value provenanceOf(const Region &R) const;

  /// These two copy the records of F's blocks to a process with an identical F.
  json::Array save(const Function &F) const;
  void restore(Function &F, const json::Array &Saved);

private:
  struct BlockOrigin {
    /// Block is null once it is deleted, since its address may be reused.
    WeakVH Block;
    unsigned Scop;
    bool IsFallback;
  };
  const BlockOrigin *originOf(const BasicBlock *BB) const;

  DenseMap<const BasicBlock *, BlockOrigin> Origins;
};

} // namespace passlens

#endif
