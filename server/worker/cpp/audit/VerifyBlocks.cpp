// Runs LLVM's verifier on the blocks that a change can have made invalid.
//
// Most of its rules concern one instruction and its operands. Dominance is
// checked here, and the other rules that span blocks need the whole function.

#include "audit/VerifyIR.h"
#include "compat/IR.h"
#include "process/Crash.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/EHPersonalities.h"

using namespace passlens;

static bool handlesExceptions(const IRFingerprint::Item &Item) {
  return is_contained<unsigned>({Instruction::Invoke, Instruction::CallBr,
                                 Instruction::LandingPad, Instruction::Resume},
                                Item.Opcode);
}

/// Returns whether a rule relates I to other instructions than its operands.
static bool hasRuleAcrossBlocks(const Instruction &I) {
  auto HasRestrictedUses = [](const Value *V) {
    return !V || V->getType()->isTokenTy() || V->isSwiftError();
  };
  // No two variables may describe the same parameter.
  auto DescribesParameter = [](const DbgVariableRecord &Record) {
    return Record.getVariable()->isParameter() &&
           !Record.getDebugLoc().getInlinedAt();
  };
  const auto *Call = dyn_cast<CallBase>(&I);
  return HasRestrictedUses(&I) ||
         any_of(I.operand_values(), HasRestrictedUses) ||
         (Call && Call->isConvergent()) ||
         isa<DbgInfoIntrinsic, NoAliasScopeDeclInst>(I) ||
         any_of(filterDbgVars(I.getDbgRecordRange()), DescribesParameter);
}

static bool isDominated(const Use &U, const DominatorTree &DT) {
  return !isa<Instruction>(U) || DT.dominates(U.get(), U);
}

/// Returns the changed blocks and those of their users, or nothing if verifying
/// those would not be enough.
static SmallVector<BasicBlock *> blocksToVerify(Function &F,
                                                const BlockChange &C) {
  if (any_of(C.Before.Items, handlesExceptions) ||
      any_of(C.After.Items, handlesExceptions) ||
      (F.hasPersonalityFn() &&
       isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn()))))
    return {};
  SmallSetVector<BasicBlock *, 8> All(C.Blocks.begin(), C.Blocks.end());
  for (BasicBlock *BB : C.Blocks)
    for (Instruction &I : *BB) {
      if (hasRuleAcrossBlocks(I))
        return {};
      for (User *U : I.users()) {
        BasicBlock *At = cast<Instruction>(U)->getParent();
        if (!At || At->getParent() != &F || At->isEntryBlock())
          return {};
        All.insert(At);
      }
    }
  return {All.begin(), All.end()};
}

static bool keepsDominance(const BlockChange &C) {
  auto IsDominated = [&](const Use &U) { return isDominated(U, C.domTree()); };
  return all_of(C.Blocks, [&](const BasicBlock *BB) {
    return all_of(*BB, [&](const Instruction &I) {
      return all_of(I.operands(), IsDominated) && all_of(I.uses(), IsDominated);
    });
  });
}

bool IncrementalVerifier::isStillValid(Function &F, const BlockChange &C) {
  SmallVector<BasicBlock *> Blocks;
  if (!runSafely([&] { Blocks = blocksToVerify(F, C); }) || Blocks.empty())
    return false;
  bool IsValid = false;
  compat::withOnlyBlocks(F, Blocks, [&] { IsValid = !mayBeInvalid(F); });
  return IsValid && runSafely([&] { IsValid = keepsDominance(C); }) && IsValid;
}
