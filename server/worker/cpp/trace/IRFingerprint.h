// Records the state of the IR compactly, to detect what a pass changed.
//
// A fingerprint holds addresses and hashes, which is far cheaper than printing.
// The pointers in an old fingerprint must not be dereferenced.

#ifndef PASSLENS_TRACE_IRFINGERPRINT_H
#define PASSLENS_TRACE_IRFINGERPRINT_H

#include "compat/LLVM.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace passlens {

/// Says how much two fingerprints differ. Detail covers flags, alignment,
/// attributes, metadata and names.
enum class Extent { None, Detail, Structural };

using Edge = std::pair<const BasicBlock *, const BasicBlock *>;

struct IRFingerprint {
  /// Describes a global, a block or an instruction.
  struct Item {
    const Value *V;
    /// This hashes what the item does, without its operands.
    uint64_t Operation;
    /// These hash its attributes and its debug location.
    uint32_t Attributes, Location : 29;
    uint32_t HasLocation : 1, TakesWeights : 1, HasWeights : 1;
    /// An instruction has flags such as `nsw` here, above 16 bits for its
    /// alignment or the like. A global has a hash of its minor properties.
    uint32_t Flags : 24;
    /// This is zero unless the item is an instruction.
    uint32_t Opcode : 8;
    /// This is the index after its last entry in Operands.
    uint32_t OperandsEnd;
  };

  /// Holds the hashes of an item's name and metadata.
  struct Label {
    uint32_t Name, Metadata;

    bool operator==(Label Other) const {
      return Name == Other.Name && Metadata == Other.Metadata;
    }
  };

  struct Record {
    const DbgRecord *Address;
    /// This is the variable or label, which outlives the record.
    const DINode *About;
    /// This is the index of the item that the record precedes.
    uint32_t Item;
    uint32_t Content;

    bool operator==(const Record &Other) const {
      return Item == Other.Item && Content == Other.Content;
    }
  };

  /// A function's own item comes first, and each block before its instructions.
  std::vector<Item> Items;
  /// A phi's operands are pairs of a value and a block.
  std::vector<const Value *> Operands;
  /// Edges are in the order of blocks and successors.
  std::vector<Edge> Edges;
  std::vector<Record> Records;
  /// Each item has one label. LLVM keeps names and metadata in hash tables, so
  /// labels cost as much as all the rest and are computed separately.
  std::vector<Label> Labels;
  unsigned Instructions = 0;

  void compute(const Function &F);
  /// Covers the globals and the module's properties, but no function bodies.
  void compute(const Module &M);
  /// Covers F's own item and these of its blocks.
  void compute(const Function &F, ArrayRef<BasicBlock *> Blocks);
  void computeLabels();
  void clear();
  /// Appends a range of From's items with their labels, but no edges.
  void append(const IRFingerprint &From, size_t Begin, size_t End);
  /// Replaces a range of items, which is not at the start, in the same way.
  void replace(size_t Begin, size_t End, const IRFingerprint &With);

  ArrayRef<const Value *> operandsOf(size_t Index) const;
  /// Returns how many debug records belong to the items before this one.
  size_t recordsBefore(size_t Index) const;
  /// Returns whether the same objects are in the same state, ignoring labels.
  bool isIdenticalTo(const IRFingerprint &Other) const;
  /// Ignores an equal object in the same position, and a phi's entry order.
  Extent differenceFrom(const IRFingerprint &Before) const;
  /// Returns the distinct edges that are reachable from the entry, sorted.
  std::vector<Edge> reachableEdges() const;
};

/// Returns whether I is a conditional branch, a switch or a scalar select.
bool takesWeights(const Instruction &I);

/// Holds the digest of one block, or of the function's own item if BB is null.
struct BlockDigest {
  const BasicBlock *BB;
  uint64_t Content;
  /// This changes when an instruction of the block gets a new use.
  uint32_t LatestUses;
  uint32_t NumItems;
};

/// Hashes everything that a fingerprint of F holds, in a third of the time. The
/// digest can also differ where the fingerprints do not. Parts gets the digests
/// of F's own item and of each block, which leave out the local names.
/// Earlier is any fingerprint of F, and only makes this faster.
uint64_t digestOf(const Function &F, const IRFingerprint &Earlier,
                  std::vector<BlockDigest> *Parts = nullptr);

/// These two hash the same edges to the same value, in any order.
uint64_t hashEdges(ArrayRef<Edge> Edges);
uint64_t hashEdges(const Function &F);

/// Compares two lists of operands, ignoring the order of a phi's entries.
bool sameOperands(unsigned Opcode, ArrayRef<const Value *> A,
                  ArrayRef<const Value *> B);

} // namespace passlens

#endif
