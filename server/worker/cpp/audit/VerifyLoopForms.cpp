// Finds violations of LCSSA and loop-simplify form.

#include "audit/VerifyLoopForms.h"

using namespace passlens;

static void findEscapes(const Instruction &Def, const Loop &L,
                        const DominatorTree &DT, std::vector<Problem> &All) {
  // No phi can carry a token.
  if (Def.getType()->isTokenTy())
    return;
  SmallPtrSet<const User *, 4> Reported;
  for (const Use &U : Def.uses()) {
    const auto *User = cast<Instruction>(U.getUser());
    const auto *Phi = dyn_cast<PHINode>(User);
    const BasicBlock *At = Phi ? Phi->getIncomingBlock(U) : User->getParent();
    if (At && At != Def.getParent() && !L.contains(At) &&
        At->getParent() == Def.getFunction() && DT.isReachableFromEntry(At) &&
        Reported.insert(User).second)
      All.push_back(
          {"lcssa", "", Def.getFunction(), {&Def, User, L.getHeader()}});
  }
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
