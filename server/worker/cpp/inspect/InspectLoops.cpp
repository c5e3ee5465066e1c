// Collects what the analyses know about a block or a loop.

#include "audit/VerifyLoopForms.h"
#include "inspect/Inspector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace passlens;

/// A switch can have many edges to one block.
template <typename RangeT>
static std::vector<const Value *> eachOnce(const RangeT &Blocks) {
  SmallSetVector<const Value *, 8> Distinct(Blocks.begin(), Blocks.end());
  return {Distinct.begin(), Distinct.end()};
}

static const BasicBlock *blockAbove(const DomTreeNode *Node) {
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

json::Object Inspector::block(BasicBlock &BB) {
  auto &Probabilities = get<BranchProbabilityAnalysis>();
  json::Array Successors, Headers;
  for (const Value *Next : eachOnce(successors(&BB))) {
    BranchProbability P =
        Probabilities.getEdgeProbability(&BB, cast<BasicBlock>(Next));
    Successors.push_back(json::Array{position(Next), double(P.getNumerator()) /
                                                         P.getDenominator()});
  }
  for (Loop *L = get<LoopAnalysis>().getLoopFor(&BB); L; L = L->getParentLoop())
    Headers.push_back(position(L->getHeader()));

  DominatorTree &DT = get<DominatorTreeAnalysis>();
  auto &PDT = get<PostDominatorTreeAnalysis>();
  auto &Frequencies = get<BlockFrequencyAnalysis>();
  MemoryPhi *Phi = get<MemorySSAAnalysis>().getMSSA().getMemoryAccess(&BB);
  return json::Object{
      {"reachable", DT.isReachableFromEntry(&BB)},
      {"predecessors", positions(eachOnce(predecessors(&BB)))},
      {"successors", std::move(Successors)},
      {"dominator", position(blockAbove(DT.getNode(&BB)))},
      {"post_dominator", position(blockAbove(PDT.getNode(&BB)))},
      {"headers", std::move(Headers)},
      {"frequency", double(Frequencies.getBlockFreq(&BB).getFrequency()) /
                        Frequencies.getEntryFreq().getFrequency()},
      {"count", Frequencies.getBlockProfileCount(&BB)},
      {"memory_phi", Phi ? printed(*Phi) : nullptr}};
}

json::Object Inspector::loop(const Loop &L) {
  auto Edge = [&](const Value *From, const Value *To) {
    return json::Array{position(From), position(To)};
  };
  auto IsOutside = [&](const BasicBlock *BB) { return !L.contains(BB); };
  std::vector<const Value *> Entries, Latches;
  for (const Value *From : eachOnce(predecessors(L.getHeader())))
    (IsOutside(cast<BasicBlock>(From)) ? Entries : Latches).push_back(From);

  json::Array Exits, SharedExits, Escapes;
  for (const BasicBlock *From : L.blocks())
    for (const Value *To : eachOnce(successors(From)))
      if (IsOutside(cast<BasicBlock>(To)))
        Exits.push_back(Edge(From, To));
  SmallVector<BasicBlock *> Targets;
  L.getUniqueExitBlocks(Targets);
  for (BasicBlock *Target : Targets)
    if (auto Other = find_if(predecessors(Target), IsOutside);
        Other != pred_end(Target))
      SharedExits.push_back(Edge(Target, *Other));

  if (!Violations)
    Violations =
        findLcssaViolations(get<DominatorTreeAnalysis>(), get<LoopAnalysis>());
  for (const Problem &P : *Violations) {
    const auto *Def = cast<Instruction>(P.Sites[0].V);
    const auto *User = cast<Instruction>(P.Sites[1].V);
    const auto *Phi = dyn_cast<PHINode>(User);
    auto LeavesLoop = [&](const Use &U) {
      return U == Def &&
             IsOutside(Phi ? Phi->getIncomingBlock(U) : User->getParent());
    };
    if (L.contains(Def) && any_of(User->operands(), LeavesLoop))
      Escapes.push_back(Edge(Def, User));
  }

  ScalarEvolution &SE = get<ScalarEvolutionAnalysis>();
  auto Spell = [&](const SCEV *Count) {
    const auto *Constant = dyn_cast<SCEVConstant>(Count);
    return Constant ? json::Value(toString(Constant->getAPInt(), 10, false))
           : isa<SCEVCouldNotCompute>(Count) ? nullptr
                                             : printed(*Count);
  };
  // This adds one, in a wider type only if the count might overflow.
  auto Trips = [&](const SCEV *Count) {
    if (isa<SCEVCouldNotCompute>(Count))
      return Spell(Count);
    Type *T = Count->getType();
    bool Fits =
        !SE.getUnsignedRangeMax(SE.applyLoopGuards(Count, &L)).isAllOnes();
    return Spell(Fits ? SE.getAddExpr(Count, SE.getOne(T))
                      : SE.getTripCountFromExitCount(Count));
  };
  const SCEV *Backedges = SE.getBackedgeTakenCount(&L);
  return json::Object{
      {"header", position(L.getHeader())},
      {"depth", L.getLoopDepth()},
      {"preheader", position(L.getLoopPreheader())},
      {"entries", positions(Entries)},
      {"latches", positions(Latches)},
      {"exits", std::move(Exits)},
      {"shared_exits", std::move(SharedExits)},
      {"trip_count", Trips(Backedges)},
      {"backedge_count", Spell(Backedges)},
      {"max_trip_count", Trips(SE.getConstantMaxBackedgeTakenCount(&L))},
      {"simplified", L.isLoopSimplifyForm()},
      {"rotated", L.isRotatedForm()},
      {"escapes", std::move(Escapes)}};
}
