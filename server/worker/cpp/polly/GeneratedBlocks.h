// Remembers which blocks Polly generated for a SCoP, and which it kept as that
// SCoP's fallback.

#ifndef PASSLENS_POLLY_GENERATEDBLOCKS_H
#define PASSLENS_POLLY_GENERATEDBLOCKS_H

#include "trace/ValuePosition.h"
#include "llvm/Analysis/RegionInfo.h"

namespace passlens {

class GeneratedBlocks {
public:
  /// Code was generated for the SCoP Id, whose region is R. Old has the blocks
  /// that the function had before.
  void generated(unsigned Id, const Region &R,
                 const SmallPtrSetImpl<const BasicBlock *> &Old);
  /// The protocol's Descent, or null.
  json::Value provenanceOf(const Region &R) const;

  /// What is known of F's blocks, for a process in which F is alike.
  json::Array save(const Function &F) const;
  void restore(Function &F, const json::Array &Saved);

private:
  struct BlockOrigin {
    /// Null once the block is deleted, as its address may be used again.
    WeakVH Block;
    unsigned Scop;
    bool IsFallback;
  };
  const BlockOrigin *originOf(const BasicBlock *BB) const;

  DenseMap<const BasicBlock *, BlockOrigin> Origins;
};

} // namespace passlens

#endif
