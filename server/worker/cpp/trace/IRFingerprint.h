// A compact record of IR, taken after every pass to see what the pass changed.
//
// It holds addresses and not text, which makes it far cheaper than
// printing. Nothing in an old imprint may be dereferenced.

#ifndef PASSLENS_TRACE_IRFINGERPRINT_H
#define PASSLENS_TRACE_IRFINGERPRINT_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

namespace passlens {
using namespace llvm;

/// How much two versions differ. Detail is flags, alignment, attributes,
/// metadata and names.
enum class Extent { None, Detail, Structural };

using Edge = std::pair<const BasicBlock *, const BasicBlock *>;

struct IRFingerprint {
  /// A global, block or instruction.
  struct Item {
    const Value *V;
    /// A hash of what it does, but for its operands.
    uint64_t Operation;
    /// Hashes of its attributes and its debug location.
    uint32_t Attributes, Location;
    /// An instruction's flags such as `nsw`, above 16 bits that hold its
    /// alignment or the like. For a global, a hash of its minor properties.
    uint32_t Flags : 24;
    /// Zero for all but instructions.
    uint32_t Opcode : 8;
    /// One past its last operand.
    uint32_t OperandsEnd;
  };

  /// Hashes of an item's name and metadata.
  struct Label {
    uint32_t Name, Metadata;

    bool operator==(Label Other) const {
      return Name == Other.Name && Metadata == Other.Metadata;
    }
  };

  /// A debug record.
  struct Record {
    const DbgRecord *Address;
    /// Its variable or label. Such a node outlives the record.
    const DINode *About;
    /// The index of the item that it stands before.
    uint32_t Item;
    uint32_t Content;

    bool operator==(const Record &Other) const {
      return Item == Other.Item && Content == Other.Content;
    }
  };

  /// A function's own item comes first, and each block before its instructions.
  std::vector<Item> Items;
  /// A phi's are pairs of a value and a block.
  std::vector<const Value *> Operands;
  /// In the order of blocks and successors.
  std::vector<Edge> Edges;
  std::vector<Record> Records;
  /// One for each item. LLVM keeps names and metadata in hash tables, so they
  /// cost as much as all the rest, and are taken separately.
  std::vector<Label> Labels;
  unsigned Instructions = 0;

  void compute(const Function &F);
  /// Of the globals and the module's own properties, without function bodies.
  void compute(const Module &M);
  void computeLabels();

  ArrayRef<const Value *> operandsOf(size_t Index) const;
  /// Whether the very same objects are in the very same state, labels aside.
  bool isIdenticalTo(const IRFingerprint &Other) const;
  /// An equal object in the same position is no change, nor is the order of a
  /// phi's entries.
  Extent differenceFrom(const IRFingerprint &Before) const;
  /// The distinct edges that the entry leads to, sorted.
  std::vector<Edge> reachableEdges() const;
};

/// The same for the same edges between the same blocks.
uint64_t hashEdges(ArrayRef<Edge> Edges);
uint64_t hashEdges(const Function &F);

/// Whether two lists of operands are equal, up to the order of a phi's entries.
bool sameOperands(unsigned Opcode, ArrayRef<const Value *> A,
                  ArrayRef<const Value *> B);

} // namespace passlens

#endif
