// Verifies a cached MemorySSA by walking its accesses. Recomputing it would
// need alias analysis, whose caches belong to the pipeline.

#include "audit/VerifyAnalyses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/MemorySSA.h"

using namespace passlens;

namespace {
class MemorySSAVerifier {
public:
  MemorySSAVerifier(const MemorySSA &Cached, RecomputedAnalyses &Now)
      : Cached(Cached), Now(Now) {
    append_range(Order, ReversePostOrderTraversal<Function *>(&Now.F));
  }

  MaybeMismatch missingAccesses(bool KnowsCallees);
  MaybeMismatch misplacedAccesses();
  MaybeMismatch brokenChains();

private:
  /// Returns the last definition at the end of BB.
  const MemoryAccess *leaving(const BasicBlock *BB) {
    return Leaving.lookup(BB);
  }
  std::string describe(const MemoryAccess *Access) const;
  bool areAlike(const MemoryAccess *A, const MemoryAccess *B);

  const MemorySSA &Cached;
  RecomputedAnalyses &Now;
  SmallVector<BasicBlock *, 32> Order;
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
  if (A == B)
    return true;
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
    const auto *Defs = Cached.getBlockDefs(BB);
    const MemoryAccess *Last = Defs ? &Defs->back() : Entering(BB);
    Leaving[BB] = Last;
  }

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
      bool Fits = From == Current || (isa<MemoryUse>(UseOrDef) && From &&
                                      (Cached.isLiveOnEntryDef(From) ||
                                       (Now.isLive(From->getBlock()) &&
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

MaybeMismatch passlens::findMismatch(const MemorySSA &Cached,
                                     RecomputedAnalyses &Now,
                                     bool KnowsCallees) {
  MemorySSAVerifier Walk(Cached, Now);
  if (MaybeMismatch M = Walk.missingAccesses(KnowsCallees))
    return M;
  if (MaybeMismatch M = Walk.misplacedAccesses())
    return M;
  return Walk.brokenChains();
}
