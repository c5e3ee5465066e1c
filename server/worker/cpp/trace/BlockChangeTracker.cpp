// Compares the digests of a function's blocks, and fingerprints those that
// differ.

#include "trace/BlockChangeTracker.h"
#include "compat/IR.h"

using namespace passlens;

uint64_t BlockChangeTracker::scan(const Function &F,
                                  const IRFingerprint &Latest) {
  std::swap(Previous, Current);
  ArrayRef<uint8_t> Names = compat::nameTable(F);
  Current.NameTable.assign(Names.begin(), Names.end());
  return Current.Whole = digestOf(F, Latest, &Current.Parts);
}

static bool hasDetachedUser(const Instruction &I) {
  return any_of(I.users(), [](const User *U) {
    return !isa<Instruction>(U) || !cast<Instruction>(U)->getParent();
  });
}

/// Fills in the blocks, their spans and their earlier fingerprint.
bool BlockChangeTracker::findChangedBlocks(Function &F,
                                           const IRFingerprint &Latest) {
  SmallPtrSet<const Value *, 4> Renamed;
  bool KnowsNames =
      compat::forEachNamedSince(F, Previous.NameTable, [&](const Value &V) {
        const auto *I = dyn_cast<Instruction>(&V);
        Renamed.insert(I ? I->getParent() : &V);
      });
  if (!KnowsNames || any_of(Renamed, IsaPred<Argument>) ||
      Previous.Parts.size() != Current.Parts.size() ||
      Previous.Parts.front().Content != Current.Parts.front().Content)
    return false;

  IRFingerprint &Before = Found.Before;
  Before.clear();
  Before.append(Latest, 0, 1);
  Found.Blocks.clear();
  Spans.clear();
  size_t End = 1;
  auto NextEdge = Latest.Edges.begin();
  for (size_t I = 1; I < Current.Parts.size(); ++I) {
    const BlockDigest &Old = Previous.Parts[I], &New = Current.Parts[I];
    if (Old.BB != New.BB ||
        (Old.LatestUses != New.LatestUses && any_of(*New.BB, hasDetachedUser)))
      return false;
    size_t Begin = std::exchange(End, End + Old.NumItems);
    auto FirstEdge = NextEdge;
    while (NextEdge != Latest.Edges.end() && NextEdge->first == Old.BB)
      ++NextEdge;
    if (Old.Content == New.Content &&
        (Renamed.empty() || !Renamed.contains(New.BB)))
      continue;
    // Past this share, the audits of the whole function are as quick.
    if (I == 1 || Before.Items.size() + Old.NumItems > Latest.Items.size() / 3)
      return false;
    Found.Blocks.push_back(const_cast<BasicBlock *>(New.BB));
    Spans.push_back({Begin, End, New.NumItems});
    Before.append(Latest, Begin, End);
    Before.Edges.insert(Before.Edges.end(), FirstEdge, NextEdge);
    Before.Instructions += Old.NumItems - 1;
  }
  return !Spans.empty();
}

/// Latest must not have the change yet. Its unchanged items are all alive.
bool BlockChangeTracker::leavesDanglingUses(const IRFingerprint &Latest) const {
  SmallDenseSet<const Value *, 64> Kept, Removed, TheirOperands;
  for (const IRFingerprint::Item &Each : Found.After.Items)
    Kept.insert(Each.V);
  for (auto [I, Each] : enumerate(Found.Before.Items))
    if (!Kept.contains(Each.V)) {
      Removed.insert(Each.V);
      for (const Value *Operand : Found.Before.operandsOf(I))
        TheirOperands.insert(Operand);
    }
  if (Removed.empty())
    return false;

  auto Dangles = [&](const IRFingerprint &In, size_t Begin, size_t End) {
    for (size_t I = Begin; I < End; ++I) {
      const IRFingerprint::Item &Each = In.Items[I];
      if (any_of(In.operandsOf(I),
                 [&](const Value *V) { return Removed.contains(V); }) ||
          (Each.Opcode && TheirOperands.contains(Each.V) &&
           hasDetachedUser(*cast<Instruction>(Each.V))))
        return true;
    }
    return false;
  };
  size_t Unchanged = 0;
  for (const Span &S : Spans)
    if (Dangles(Latest, std::exchange(Unchanged, S.End), S.Begin))
      return true;
  return Dangles(Latest, Unchanged, Latest.Items.size()) ||
         Dangles(Found.After, 0, Found.After.Items.size());
}

void BlockChangeTracker::apply(IRFingerprint &Latest) {
  Scratch.clear();
  size_t Unchanged = Spans.front().Begin, Changed = 1;
  for (const Span &S : Spans) {
    Scratch.append(Latest, std::exchange(Unchanged, S.End), S.Begin);
    Scratch.append(Found.After, Changed, Changed + S.NewSize);
    Changed += S.NewSize;
  }
  Latest.replace(Spans.front().Begin, Spans.back().End, Scratch);
  Latest.Instructions += Found.After.Instructions - Found.Before.Instructions;
}

const BlockChange *BlockChangeTracker::narrow(Function &F,
                                              IRFingerprint &Latest,
                                              uint64_t Digest) {
  if (Previous.Whole != Digest || !findChangedBlocks(F, Latest))
    return nullptr;
  Found.After.compute(F, Found.Blocks);
  if (Found.After.Edges != Found.Before.Edges || leavesDanglingUses(Latest))
    return nullptr;
  Found.After.computeLabels();
  if (Found.DigestAfter != Digest) {
    Found.LI.reset();
    Found.DT.reset();
  }
  Found.DigestBefore = Digest;
  Found.DigestAfter = Current.Whole;
  apply(Latest);
  return &Found;
}
