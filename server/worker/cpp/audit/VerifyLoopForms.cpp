// Finds violations of LCSSA and loop-simplify form.

#include "audit/VerifyLoopForms.h"

using namespace passlens;

/// Returns whether U, a use of an instruction in L, bypasses L's exit phis.
static bool escapes(const Use &U, const Loop &L, const DominatorTree &DT) {
  const auto *Def = cast<Instruction>(U),
             *User = cast<Instruction>(U.getUser());
  const auto *Phi = dyn_cast<PHINode>(User);
  const BasicBlock *At = Phi ? Phi->getIncomingBlock(U) : User->getParent();
  // No phi can carry a token.
  return At && At != Def->getParent() && !Def->getType()->isTokenTy() &&
         !L.contains(At) && At->getParent() == Def->getFunction() &&
         DT.isReachableFromEntry(At);
}

static void findEscapes(const Instruction &Def, const Loop &L,
                        const DominatorTree &DT, std::vector<Problem> &All) {
  SmallPtrSet<const User *, 4> Reported;
  for (const Use &U : Def.uses())
    if (escapes(U, L, DT) && Reported.insert(U.getUser()).second)
      All.push_back(
          {"lcssa", "", Def.getFunction(), {&Def, U.getUser(), L.getHeader()}});
}

bool passlens::hasLcssaViolation(ArrayRef<BasicBlock *> Blocks,
                                 const DominatorTree &DT, const LoopInfo &LI) {
  auto Escapes = [&](const Use &U) {
    const auto *Def = dyn_cast<Instruction>(U);
    const Loop *L = Def ? LI.getLoopFor(Def->getParent()) : nullptr;
    return L && escapes(U, *L, DT);
  };
  return any_of(Blocks, [&](const BasicBlock *BB) {
    return any_of(*BB, [&](const Instruction &I) {
      return any_of(I.operands(), Escapes) || any_of(I.uses(), Escapes);
    });
  });
}

std::vector<Problem> passlens::findLcssaViolations(const DominatorTree &DT,
                                                   const LoopInfo &LI) {
  std::vector<Problem> All;
  if (LI.empty())
    return All;
  for (const BasicBlock &BB : *DT.getRoot()->getParent())
    if (const Loop *L = LI.getLoopFor(&BB))
      for (const Instruction &I : BB)
        findEscapes(I, *L, DT, All);
  return All;
}

std::vector<Problem> passlens::findLcssaViolations(Function &F) {
  if (F.size() < 3)
    return {};
  DominatorTree DT(F);
  return findLcssaViolations(DT, LoopInfo(DT));
}

std::optional<Problem> passlens::findLoopFormViolation(const Loop &L) {
  StringRef Lack = !L.getLoopPreheader() ? "has no preheader"
                   : !L.getLoopLatch()   ? "has more than one latch"
                   : !L.hasDedicatedExits()
                       ? "shares an exit block with other code"
                       : "";
  if (Lack.empty())
    return std::nullopt;
  return Problem{
      "loop_form", Lack.str(), L.getHeader()->getParent(), {L.getHeader()}};
}
