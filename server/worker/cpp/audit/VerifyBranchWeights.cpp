// Compares the branch weights of a function before and after a pass run.

#include "audit/VerifyBranchWeights.h"
#include "passes/IRUnit.h"
#include "trace/IRFingerprint.h"
#include "llvm/IR/ProfDataUtils.h"
#include <numeric>
#include <set>

using namespace passlens;

RecordedWeights passlens::recordWeights(Function &F) {
  RecordedWeights All;
  for (Instruction &I : instructions(F)) {
    WeightedChoice Choice;
    if (!takesWeights(I) || !extractBranchWeights(I, Choice.Weights))
      continue;
    Choice.Self = &I;
    Choice.Condition = I.getOperand(0);
    if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
      Choice.Outcomes.push_back(nullptr);
      for (const auto &Case : Switch->cases())
        Choice.Outcomes.push_back(Case.getCaseValue());
    } else if (isa<SelectInst>(I)) {
      Choice.Outcomes = {I.getOperand(1), I.getOperand(2)};
    } else {
      Choice.Outcomes = {I.getSuccessor(0), I.getSuccessor(1)};
    }
    if (Choice.Outcomes.size() == Choice.Weights.size())
      All.push_back(std::move(Choice));
  }
  return All;
}

static uint64_t totalOf(const WeightedChoice &C) {
  return std::accumulate(C.Weights.begin(), C.Weights.end(), uint64_t(0));
}

/// Returns whether two outcomes have exactly each other's old weight.
static bool areExchanged(const WeightedChoice &Old, const WeightedChoice &Now) {
  SmallDenseMap<const Value *, uint32_t> Before;
  for (auto [Outcome, Weight] : zip(Old.Outcomes, Old.Weights))
    if (!Before.try_emplace(Outcome, Weight).second)
      return false;
  std::set<std::pair<uint32_t, uint32_t>> Moves;
  for (auto [Outcome, Weight] : zip(Now.Outcomes, Now.Weights))
    if (auto It = Before.find(Outcome);
        It != Before.end() && It->second != Weight)
      Moves.emplace(It->second, Weight);
  return any_of(
      Moves, [&](auto Move) { return Moves.count({Move.second, Move.first}); });
}

/// Returns a successor of Now that has no weight, although most of Old's weight
/// was on the values that lead there. Both switch on the same value.
static const BasicBlock *lostSuccessor(const WeightedChoice &Old,
                                       const WeightedChoice &Now) {
  SmallVector<uint64_t> Expected(Now.Weights.size());
  for (auto [Outcome, Weight] : zip(Old.Outcomes, Old.Weights)) {
    // The old default's weight may be spread over new cases.
    auto IsNewCase = [&](const Value *V) {
      return !is_contained(Old.Outcomes, V);
    };
    if (!Outcome && any_of(Now.Outcomes, IsNewCase))
      continue;
    auto It = find(Now.Outcomes, Outcome);
    Expected[It == Now.Outcomes.end() ? 0 : It - Now.Outcomes.begin()] +=
        Weight;
  }
  for (auto [Index, Weight] : enumerate(Now.Weights)) {
    const BasicBlock *To = cast<SwitchInst>(Now.Self)->getSuccessor(Index);
    if (!Weight && totalOf(Now) && 2 * Expected[Index] > totalOf(Old) &&
        !isa<UnreachableInst>(To->back()))
      return To;
  }
  return nullptr;
}

static std::string spellWeights(const WeightedChoice &C) {
  return join(map_range(C.Weights, [](uint32_t It) { return utostr(It); }),
              ":");
}

std::vector<Problem> passlens::findWrongWeights(const RecordedWeights &Before,
                                                Function &F) {
  DenseMap<const Value *, const WeightedChoice *> BySelf;
  DenseMap<const Value *, SmallVector<const WeightedChoice *, 1>> SwitchesOn;
  for (const WeightedChoice &Old : Before) {
    BySelf[Old.Self] = &Old;
    // Jump threading takes the weight of a phi's incoming value off a switch.
    if (!Old.Outcomes.front() && !isa_and_nonnull<PHINode>(Old.Condition))
      SwitchesOn[Old.Condition].push_back(&Old);
  }
  std::vector<Problem> All;
  for (const WeightedChoice &Now : recordWeights(F)) {
    auto Add = [&](const WeightedChoice &Old, const Twine &What) {
      All.push_back({"wrong_weights",
                     ("they were " + spellWeights(Old) + " and are " +
                      spellWeights(Now) + ", " + What)
                         .str(),
                     &F,
                     {static_cast<const Value *>(Now.Self)}});
    };
    const WeightedChoice *Same = BySelf.lookup(Now.Self);
    if (Same && areExchanged(*Same, Now)) {
      Add(*Same, "so two outcomes have each other's weight");
    } else if (auto Olds = SwitchesOn.lookup(Now.Condition);
               isa<SwitchInst>(Now.Self) && !Olds.empty() &&
               (!Same || Same->Weights != Now.Weights) &&
               all_of(Olds,
                      [&](auto *Old) { return lostSuccessor(*Old, Now); })) {
      Add(*Olds.front(), "so the most likely way, to " +
                             nameOf(*lostSuccessor(*Olds.front(), Now)) +
                             ", is never taken");
    }
  }
  return All;
}
