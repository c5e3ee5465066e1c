// Verifies a cached MemorySSA by walking its accesses. Recomputing it would
// need alias analysis, whose caches belong to the pipeline.

#include "audit/VerifyMemorySSA.h"
#include "trace/FastHasher.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"

using namespace passlens;

namespace {
class MemorySSAVerifier {
public:
  MemorySSAVerifier(const MemorySSA &Cached, RecomputedAnalyses &Now)
      : Cached(Cached), Now(Now) {
    append_range(Order, ReversePostOrderTraversal<Function *>(&Now.F));
  }

  /// Checks only these reachable blocks, and accepts no trivial phi in place of
  /// the access that it stands for.
  MemorySSAVerifier(const MemorySSA &Cached, RecomputedAnalyses &Now,
                    SmallVector<BasicBlock *, 32> Blocks)
      : Cached(Cached), Now(Now), Order(std::move(Blocks)), IsPartial(true) {}

  MaybeMismatch run(bool KnowsCallees);
  bool lookedThroughPhis() const { return !Meaning.empty(); }

private:
  MaybeMismatch missingAccesses(bool KnowsCallees);
  MaybeMismatch misplacedAccesses();
  MaybeMismatch brokenChains();
  const MemoryAccess *leaving(const BasicBlock *BB);
  std::string describe(const MemoryAccess *Access) const;
  bool areAlike(const MemoryAccess *A, const MemoryAccess *B);

  const MemorySSA &Cached;
  RecomputedAnalyses &Now;
  SmallVector<BasicBlock *, 32> Order;
  bool IsPartial = false;
  DenseMap<const BasicBlock *, const MemoryAccess *> Leaving;
  /// Maps each phi to the only access that reaches it, or else to itself.
  DenseMap<const MemoryAccess *, const MemoryAccess *> Meaning;
};
} // namespace

/// Returns whether I needs an access, whatever alias analysis knows.
static bool needsAccess(const Instruction &I, bool KnowsCallees) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst,
               FenceInst>(I);
  if (isa<IntrinsicInst>(Call) && !isa<MemIntrinsic>(Call))
    return false;
  const Function *Callee = Call->getCalledFunction();
  return Call->mayReadOrWriteMemory() &&
         !Call->hasMetadata(LLVMContext::MD_tbaa) &&
         !(KnowsCallees && Callee && !Callee->isDeclaration());
}

MaybeMismatch MemorySSAVerifier::missingAccesses(bool KnowsCallees) {
  std::vector<ProblemSite> Missing;
  size_t Defs = 0, Phis = 0;
  SmallPtrSet<BasicBlock *, 8> Writers;
  for (BasicBlock *BB : Order)
    for (const Instruction &I : *BB)
      if (needsAccess(I, KnowsCallees) && !Cached.getMemoryAccess(&I)) {
        Missing.push_back(&I);
        if (I.mayWriteToMemory() && ++Defs)
          Writers.insert(BB);
      }
  if (Missing.empty())
    return std::nullopt;

  size_t Uses = Missing.size() - Defs;
  ForwardIDFCalculator Frontier(Now.domTree());
  Frontier.setDefiningBlocks(Writers);
  SmallVector<BasicBlock *> Joins;
  Frontier.calculate(Joins);
  for (const BasicBlock *Join : Joins)
    Phis += !Cached.getMemoryAccess(Join);
  SmallVector<std::string, 3> Parts;
  for (auto [Count, Noun] :
       {std::pair(Defs, "def"), {Uses, "use"}, {Phis, "phi"}})
    if (Count)
      Parts.push_back(counted(Count, Noun));
  std::string Last = Parts.pop_back_val();
  const auto &First = *cast<Instruction>(Missing.front().V);
  return Mismatch{"lacks " +
                      (Parts.empty() ? "" : join(Parts, ", ") + " and ") +
                      Last + ": the " + First.getOpcodeName() + " in " +
                      nameOf(*First.getParent()) + " has no access",
                  std::move(Missing)};
}

MaybeMismatch MemorySSAVerifier::misplacedAccesses() {
  for (const BasicBlock *BB : Order) {
    SmallVector<const MemoryUseOrDef *> Listed;
    if (const auto *Accesses = Cached.getBlockAccesses(BB))
      for (const MemoryAccess &Access : *Accesses)
        if (const auto *UseOrDef = dyn_cast<MemoryUseOrDef>(&Access))
          Listed.push_back(UseOrDef);
    size_t Next = 0;
    for (const Instruction &I : *BB) {
      const MemoryUseOrDef *Access = Cached.getMemoryAccess(&I);
      if (!Access)
        continue;
      if (Access->getBlock() != BB)
        return Mismatch{std::string("has the access of a ") +
                            I.getOpcodeName() + " in " +
                            Now.describe(Access->getBlock()) +
                            ", but that instruction is now in " + nameOf(*BB),
                        {&I}};
      if (isa<StoreInst>(I) && !isa<MemoryDef>(Access))
        return Mismatch{"has a MemoryUse for the store in " + nameOf(*BB) +
                            ", which needs a MemoryDef",
                        {&I}};
      if (Next < Listed.size() && Listed[Next] == Access)
        ++Next;
    }
    if (Next == Listed.size())
      continue;
    const Instruction *Stray = Listed[Next]->getMemoryInst();
    if (any_of(*BB, [&](const Instruction &I) { return &I == Stray; }))
      return Mismatch{"has the accesses of " + nameOf(*BB) +
                          " in another order than their instructions",
                      {Stray}};
    return Mismatch{
        "still has an access for an instruction that is no longer in " +
            nameOf(*BB),
        {BB}};
  }
  return std::nullopt;
}

std::string MemorySSAVerifier::describe(const MemoryAccess *Access) const {
  if (Cached.isLiveOnEntryDef(Access))
    return "liveOnEntry";
  const auto *Def = dyn_cast<MemoryUseOrDef>(Access);
  return std::string("the ") +
         (Def ? Def->getMemoryInst()->getOpcodeName() : "phi") + " in " +
         nameOf(*Access->getBlock());
}

/// Looks through the trivial phis and phi cycles that an update can leave.
bool MemorySSAVerifier::areAlike(const MemoryAccess *A, const MemoryAccess *B) {
  if (A == B || IsPartial)
    return A == B;
  auto Resolve = [&](const MemoryAccess *Access) {
    return isa_and_nonnull<MemoryPhi>(Access) ? Meaning.lookup(Access) : Access;
  };
  // An entry that is not resolved yet is assumed to agree with the others.
  size_t Rounds = Order.size() + 2;
  for (bool Again = Meaning.empty(); std::exchange(Again, false) && Rounds--;)
    for (const BasicBlock *BB : Order) {
      const MemoryPhi *Phi = Cached.getMemoryAccess(BB);
      if (!Phi)
        continue;
      const MemoryAccess *Common = nullptr;
      for (const Use &Entry : Phi->incoming_values())
        if (const MemoryAccess *From = Resolve(cast<MemoryAccess>(Entry));
            From && From != Phi)
          Common = Common && Common != From ? Phi : From;
      Again |= std::exchange(Meaning[Phi], Common) != Common;
    }
  return Resolve(A) == Resolve(B);
}

/// Returns the last definition at the end of BB.
const MemoryAccess *MemorySSAVerifier::leaving(const BasicBlock *BB) {
  const MemoryAccess *Last = nullptr;
  for (const DomTreeNode *Node = Now.domTree().getNode(BB); Node && !Last;
       Node = Node->getIDom()) {
    const auto *Defs = Cached.getBlockDefs(Node->getBlock());
    Last = Defs ? &Defs->back() : Leaving.lookup(Node->getBlock());
  }
  return Leaving[BB] = Last ? Last : Cached.getLiveOnEntryDef();
}

MaybeMismatch MemorySSAVerifier::brokenChains() {
  DominatorTree &DT = Now.domTree();
  // A block without a phi starts with its immediate dominator's last access.
  auto Entering = [&](const BasicBlock *BB) -> const MemoryAccess * {
    if (const MemoryPhi *Phi = Cached.getMemoryAccess(BB))
      return Phi;
    const DomTreeNode *Above = DT.getNode(BB)->getIDom();
    return Above ? leaving(Above->getBlock()) : Cached.getLiveOnEntryDef();
  };

  for (const BasicBlock *BB : Order) {
    const MemoryPhi *Phi = Cached.getMemoryAccess(BB);
    const MemoryAccess *Current = Entering(BB);
    for (const BasicBlock *Pred : predecessors(BB)) {
      if (!DT.isReachableFromEntry(Pred))
        continue;
      if (!Phi && !areAlike(leaving(Pred), Current))
        return Mismatch{"has no MemoryPhi in " + nameOf(*BB) +
                            ", although different definitions reach that block",
                        {BB}};
      if (Phi && Phi->getBasicBlockIndex(Pred) < 0)
        return Mismatch{"has a MemoryPhi in " + nameOf(*BB) +
                            " with no entry for " + nameOf(*Pred),
                        {BB, Pred}};
      if (Phi && !areAlike(Phi->getIncomingValueForBlock(Pred), leaving(Pred)))
        return Mismatch{"has a MemoryPhi in " + nameOf(*BB) +
                            " whose entry for " + nameOf(*Pred) +
                            " should be " + describe(leaving(Pred)),
                        {BB, Pred}};
    }
    if (Phi)
      for (const BasicBlock *From : Phi->blocks())
        if (!is_contained(predecessors(BB), From))
          return Mismatch{"has a MemoryPhi in " + nameOf(*BB) +
                              " with an entry for " + Now.describe(From) +
                              ", which is not a predecessor",
                          {BB}};

    const auto *Accesses = Cached.getBlockAccesses(BB);
    if (!Accesses)
      continue;
    for (const MemoryAccess &Access : *Accesses) {
      const auto *UseOrDef = dyn_cast<MemoryUseOrDef>(&Access);
      if (!UseOrDef)
        continue;
      const MemoryAccess *From = UseOrDef->getDefiningAccess();
      // A use may skip the writes that cannot clobber it.
      bool Fits =
          From == Current || (isa<MemoryUse>(UseOrDef) && From &&
                              (Cached.isLiveOnEntryDef(From) ||
                               ((IsPartial || Now.isLive(From->getBlock())) &&
                                DT.dominates(From->getBlock(), BB))));
      if (!Fits && !areAlike(From, Current))
        return Mismatch{"has the wrong defining access for " +
                            describe(UseOrDef) + ", which should be " +
                            describe(Current),
                        {UseOrDef->getMemoryInst()}};
      if (isa<MemoryDef>(UseOrDef))
        Current = UseOrDef;
    }
  }
  return std::nullopt;
}

MaybeMismatch MemorySSAVerifier::run(bool KnowsCallees) {
  if (MaybeMismatch M = missingAccesses(KnowsCallees))
    return M;
  if (MaybeMismatch M = misplacedAccesses())
    return M;
  return brokenChains();
}

MaybeMismatch passlens::findMismatch(const MemorySSA &Cached,
                                     RecomputedAnalyses &Now,
                                     bool KnowsCallees) {
  return MemorySSAVerifier(Cached, Now).run(KnowsCallees);
}

[[gnu::flatten]] static uint64_t digestOfAccess(const MemoryAccess &Access) {
  FastHasher All;
  All(&Access, Access.getValueID(), Access.getBlock());
  if (const auto *UseOrDef = dyn_cast<MemoryUseOrDef>(&Access)) {
    const MemoryAccess *From = UseOrDef->getDefiningAccess();
    All(UseOrDef->getMemoryInst(), From, From ? From->getBlock() : nullptr);
  } else {
    const auto &Phi = cast<MemoryPhi>(Access);
    for (unsigned I = 0, E = Phi.getNumIncomingValues(); I != E; ++I)
      All(Phi.getOperand(I), Phi.getIncomingBlock(I));
  }
  return All.get();
}

/// Returns the reachable blocks whose instructions, accesses or incoming
/// definitions may have changed.
SmallVector<BasicBlock *, 32> IncrementalMemorySSAVerifier::update(
    const MemorySSA &Cached, RecomputedAnalyses &Now, const BlockChange &C) {
  SmallSetVector<BasicBlock *, 32> Affected(C.Blocks.begin(), C.Blocks.end());
  SmallSetVector<BasicBlock *, 8> NewLastDef;
  size_t Index = 0;
  for (BasicBlock &BB : Now.F) {
    FastHasher Digest;
    const MemoryAccess *LastDef = nullptr;
    if (const auto *Accesses = Cached.getBlockAccesses(&BB))
      for (const MemoryAccess &Access : *Accesses) {
        Digest(digestOfAccess(Access));
        LastDef = isa<MemoryUse>(Access) ? LastDef : &Access;
      }
    if (Index == Blocks.size())
      Blocks.push_back({Digest.get(), LastDef});
    BlockAccesses &Known = Blocks[Index++];
    if (std::exchange(Known.Digest, Digest.get()) != Digest.get())
      Affected.insert(&BB);
    if (std::exchange(Known.LastDef, LastDef) != LastDef)
      NewLastDef.insert(&BB);
  }
  for (size_t I = 0; I < NewLastDef.size(); ++I)
    for (BasicBlock *Next : successors(NewLastDef[I])) {
      Affected.insert(Next);
      if (!Cached.getBlockDefs(Next))
        NewLastDef.insert(Next);
    }
  Affected.remove_if(
      [&](BasicBlock *BB) { return !Now.domTree().isReachableFromEntry(BB); });
  return Affected.takeVector();
}

MaybeMismatch IncrementalMemorySSAVerifier::findMismatch(
    const MemorySSA &Cached, RecomputedAnalyses &Now, bool KnowsCallees,
    const BlockChange &C) {
  bool WasVerified = std::exchange(VerifiedAt, 0) == C.DigestBefore;
  if (WasVerified && !MemorySSAVerifier(Cached, Now, update(Cached, Now, C))
                          .run(KnowsCallees)) {
    VerifiedAt = C.DigestAfter;
    return std::nullopt;
  }
  MemorySSAVerifier Whole(Cached, Now);
  MaybeMismatch M = Whole.run(KnowsCallees);
  // A change in any block can end the triviality of a phi.
  if (!M && !Whole.lookedThroughPhis()) {
    Blocks.clear();
    update(Cached, Now, C);
    VerifiedAt = C.DigestAfter;
  }
  return M;
}
