// Verifies ScalarEvolution's cached expressions and exit counts.
//
// Two sound results can differ in precision. So, as in ScalarEvolution::verify,
// only a provably nonzero difference counts.

#include "audit/DescribeChange.h"
#include "audit/VerifyAnalyses.h"
#include "compat/AnalysisResults.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace passlens;

/// In a function of up to this many instructions, every value is compared.
static constexpr size_t SmallFunction = 200;

namespace {
/// Rebuilds an expression in another ScalarEvolution.
struct SCEVMapper : SCEVRewriteVisitor<SCEVMapper> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;
  const SCEV *visitConstant(const SCEVConstant *S) {
    return SE.getConstant(S->getAPInt());
  }
  const SCEV *visitVScale(const SCEVVScale *S) {
    return SE.getVScale(S->getType());
  }
  const SCEV *visitUnknown(const SCEVUnknown *S) {
    return SE.getUnknown(S->getValue());
  }
};

class SCEVVerifier {
public:
  SCEVVerifier(const ScalarEvolution &Cached, LoopInfo &LI,
               RecomputedAnalyses &Now, bool Strict)
      : Cached(Cached), LI(LI), Now(Now), Strict(Strict) {}

  MaybeMismatch value(Instruction &I);
  MaybeMismatch exitCounts(const Loop &L);

private:
  bool isLive(const Loop *L);
  bool isComparable(const SCEV *S);
  bool differ(const SCEV *Old, const SCEV *New, const BasicBlock *At);
  ScalarEvolution &recomputed() { return Now.scalarEvolution(LI); }

  const ScalarEvolution &Cached;
  LoopInfo &LI;
  RecomputedAnalyses &Now;
  bool Strict;
  SmallPtrSet<const Loop *, 16> Loops;
  std::optional<SCEVMapper> Translate;
};
} // namespace

/// A count is unsigned, but LLVM prints `i1 0` as "false" and `i8 255` as "-1".
static std::string printedCount(const SCEV *S) {
  const auto *Constant = dyn_cast<SCEVConstant>(S);
  return Constant ? toString(Constant->getAPInt(), 10, /*Signed=*/false)
                  : to_string(*S);
}

/// L may dangle, so it is only looked up.
bool SCEVVerifier::isLive(const Loop *L) {
  if (Loops.empty())
    for (const Loop *Each : LI.getLoopsInPreorder())
      Loops.insert(Each);
  return Loops.contains(L);
}

bool SCEVVerifier::isComparable(const SCEV *S) {
  return !isa<SCEVCouldNotCompute>(S) &&
         !SCEVExprContains(S, [&](const SCEV *Part) {
           if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
             return !isLive(Recurrence->getLoop());
           const auto *Unknown = dyn_cast<SCEVUnknown>(Part);
           return Unknown && (!Unknown->getValue() ||
                              isa<UndefValue>(Unknown->getValue()));
         });
}

/// Sums and products of constants and arguments have one canonical form.
static bool isPolynomial(const SCEV *S) {
  return !SCEVExprContains(S, [](const SCEV *Part) {
    if (const auto *Unknown = dyn_cast<SCEVUnknown>(Part))
      return !isa<Argument>(Unknown->getValue());
    return !isa<SCEVConstant, SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(Part);
  });
}

bool SCEVVerifier::differ(const SCEV *Old, const SCEV *New,
                          const BasicBlock *At) {
  if (!isComparable(New))
    return false;
  ScalarEvolution &SE = recomputed();
  Old = (Translate ? *Translate : Translate.emplace(SE)).visit(Old);
  if (Old == New ||
      Old->getType()->isPointerTy() != New->getType()->isPointerTy())
    return false;
  if (Old->getType() != New->getType()) {
    Type *Wider = SE.getWiderType(Old->getType(), New->getType());
    Old = SE.getNoopOrZeroExtend(Old, Wider);
    New = SE.getNoopOrZeroExtend(New, Wider);
  }
  const SCEV *Delta = SE.getMinusSCEV(Old, New);
  if (Delta->isZero() || isa<SCEVCouldNotCompute>(Delta) ||
      !(isa<SCEVConstant>(Delta) ||
        (Strict && isPolynomial(Old) && isPolynomial(New))))
    return false;
  // In code behind a branch that is never taken, any expression is sound.
  return compat::mayBeReached(SE, *At);
}

MaybeMismatch SCEVVerifier::value(Instruction &I) {
  const SCEV *Old = compat::storedExpression(Cached, I);
  if (!Old || isa<SCEVUnknown>(Old) ||
      !Now.domTree().isReachableFromEntry(I.getParent()))
    return std::nullopt;
  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Old))
    if (!isLive(Recurrence->getLoop()))
      return Mismatch{"has " + nameOf(I) + " as a recurrence of a deleted loop",
                      {&I}};
  if (!isComparable(Old))
    return std::nullopt;
  const SCEV *New = recomputed().getSCEV(&I);
  if (!differ(Old, New, I.getParent()))
    return std::nullopt;
  return Mismatch{"has " + nameOf(I) + " as " + to_string(*Old) +
                      ", but recomputing it gives " + to_string(*New),
                  {&I}};
}

MaybeMismatch SCEVVerifier::exitCounts(const Loop &L) {
  // Asking the cached result for the loop's count would make it compute one.
  SmallVector<const SCEV *, 2> Exits = compat::storedExitCounts(Cached, L);
  if (Exits.empty() || !Now.domTree().isReachableFromEntry(L.getHeader()) ||
      !all_of(Exits, [&](const SCEV *Exit) { return isComparable(Exit); }))
    return std::nullopt;
  const SCEV *New = recomputed().getBackedgeTakenCount(&L);
  const SCEV *Old = Exits.front();
  for (const SCEV *Exit : drop_begin(Exits)) {
    const auto *Least = dyn_cast<SCEVConstant>(Old);
    const auto *Next = dyn_cast<SCEVConstant>(Exit);
    if (!Least || !Next)
      return std::nullopt;
    if (Next->getAPInt().getLimitedValue() <
        Least->getAPInt().getLimitedValue())
      Old = Next;
  }
  if (!differ(Old, New, L.getHeader()))
    return std::nullopt;
  return Mismatch{"has a backedge-taken count of " + printedCount(Old) +
                      " for the loop " + nameOf(*L.getHeader()) +
                      ", but recomputing it gives " + printedCount(New),
                  {L.getHeader()}};
}

/// Returns the instructions that can have a new value: those that were
/// rewritten, and those that are computed from them.
static std::vector<Instruction *> affectedInstructions(Function &F,
                                                       const Change *C) {
  SetVector<Instruction *, std::vector<Instruction *>> All;
  if (!C || (!C->InBlocks && C->After->Instructions <= SmallFunction)) {
    for (Instruction &I : instructions(F))
      All.insert(&I);
    return All.takeVector();
  }
  for (Instruction *I : rewrittenInstructions(*C))
    All.insert(I);
  for (size_t N = 0; N < All.size(); ++N)
    for (User *U : All[N]->users())
      if (!cast<Instruction>(U)->mayReadOrWriteMemory())
        All.insert(cast<Instruction>(U));
  return All.takeVector();
}

MaybeMismatch passlens::findMismatch(const ScalarEvolution &Cached,
                                     LoopInfo &LI, RecomputedAnalyses &Now,
                                     const Change *C, bool Strict) {
  if (compat::isEmpty(Cached))
    return std::nullopt;
  SCEVVerifier Check(Cached, LI, Now, Strict);
  std::vector<Instruction *> Affected = affectedInstructions(Now.F, C);
  SmallPtrSet<const Loop *, 8> Counted;
  for (Instruction *I : Affected)
    if (I->isTerminator())
      for (const Loop *L = LI.getLoopFor(I->getParent()); L;
           L = L->getParentLoop())
        if (L->isLoopExiting(I->getParent()) && Counted.insert(L).second)
          if (MaybeMismatch M = Check.exitCounts(*L))
            return M;
  for (Instruction *I : Affected)
    if (MaybeMismatch M = Check.value(*I))
      return M;
  return std::nullopt;
}
