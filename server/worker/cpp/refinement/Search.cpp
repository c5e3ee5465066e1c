#include "refinement/Search.h"
#include "llvm/ADT/DenseSet.h"

namespace passlens::interp {

static constexpr uint64_t UsualStepsPerExecution = 4000,
                          StepsOfALongLoop = 50'000, StepsToShrink = 300'000;
static constexpr unsigned MaxInputs = 70'000;

namespace {
class Searcher : ExecutionListener {
public:
  Searcher(const FunctionPair &Pair, uint64_t Budget);
  SearchResult run();

private:
  /// An input that reached something new, and what was compared on its way.
  struct Seed {
    Input In;
    SmallVector<std::pair<APInt, APInt>, 0> Compared;
  };

  void entered(const LoweredGlobal &Function) override {
    Entered.insert(&Function);
  }
  void branched(Location Where, uint64_t Outcome) override;
  void compared(const APInt &A, const APInt &B) override;
  void collectHints(const Program &P, SymbolId Entry);
  bool isOver() const { return Result.Witness || Spent >= Budget; }
  void tryInput(Input In);
  bool tryEveryValue(const Input &First);
  void mutate(Input &In, const Seed &Parent);
  void satisfyComparison(Input &In, const Seed &Parent);
  void shrink(Input &Witness);

  const FunctionPair &Pair;
  uint64_t Budget, Spent = 0, StepsPerExecution = UsualStepsPerExecution;
  std::shared_ptr<InputHints> Hints = std::make_shared<InputHints>();
  Random R{1};
  SearchResult Result;
  unsigned NumTried = 0, LastProgress = 0;
  unsigned Endings[Execution::Unsupported + 1] = {};

  std::vector<Seed> Seeds;
  SmallPtrSet<const LoweredGlobal *, 8> Entered;
  DenseSet<std::pair<const LoweredGlobal *, uint64_t>> Reached;
  SmallVector<std::pair<APInt, APInt>, 0> Compared;
  uint64_t NumComparisons = 0;
};
} // namespace

Searcher::Searcher(const FunctionPair &Pair, uint64_t Budget)
    : Pair(Pair), Budget(Budget) {
  Hints->IsStrict = Pair.IsWritten;
  collectHints(*Pair.Before, Pair.Source);
  collectHints(*Pair.After, Pair.Target);
}

/// Takes the constants and variables of a function and of those that it calls.
void Searcher::collectHints(const Program &P, SymbolId Entry) {
  static constexpr size_t MaxFunctions = 8, MaxHints = 256;
  SmallVector<SymbolId, MaxFunctions> Functions{Entry};
  for (size_t Next = 0; Next < Functions.size(); ++Next) {
    const LoweredGlobal &Function = *P.find(Functions[Next]);
    for (const Op &O : Function.Ops)
      for (const Lane &L : O.Constant) {
        const fltSemantics *Float =
            O.Code == Operation::Literal && O.Type->Fields.size() == 1
                ? O.Type->scalar().Semantics
                : nullptr;
        if (!L.isDefined() ||
            Hints->Integers.size() + Hints->Floats.size() > MaxHints)
          continue;
        if (Float)
          Hints->Floats.emplace_back(*Float, L.Bits);
        else if (none_of(Hints->Integers, [&](const APInt &Known) {
                   return APInt::isSameValue(Known, L.Bits);
                 }))
          Hints->Integers.push_back(L.Bits);
      }
    for (SymbolId Used : Function.Uses) {
      const LoweredGlobal *G = P.find(Used);
      if (G && G->IsFunction && G->IsDefined &&
          Functions.size() < MaxFunctions && !is_contained(Functions, Used))
        Functions.push_back(Used);
      auto IsPublicVariable = [&](const Program *Side) {
        const LoweredGlobal *V = Side->find(Used);
        return V && !V->IsFunction && !V->IsLocal && !V->AddressSpace &&
               !V->HasUnnamedAddress;
      };
      if (IsPublicVariable(Pair.Before) && IsPublicVariable(Pair.After))
        Hints->Variables.push_back(Used);
    }
  }
}

void Searcher::branched(Location Where, uint64_t Outcome) {
  Reached.insert({Where.Function, Outcome << 32 | Where.Index});
}

/// Keeps an even sample of the comparisons.
void Searcher::compared(const APInt &A, const APInt &B) {
  static constexpr size_t SampleSize = 24;
  if (Compared.size() < SampleSize)
    Compared.emplace_back(A, B);
  else if (uint64_t Slot = R.below(NumComparisons); Slot < SampleSize)
    Compared[Slot] = {A, B};
  ++NumComparisons;
}

void Searcher::tryInput(Input In) {
  size_t ReachedBefore = Reached.size();
  Entered.clear();
  Compared.clear();
  NumComparisons = 0;
  Comparison Outcome = compare(Pair, In, StepsPerExecution, this, this);
  Spent += Outcome.Steps;
  ++NumTried;
  Result.NumCompared += Outcome.IsConclusive;
  for (const LoweredGlobal *Function : Entered)
    Result.NumComparedIn[Function] += Outcome.IsConclusive;
  ++Endings[Outcome.Unfinished];
  if (Outcome.Unfinished == Execution::Unsupported &&
      Result.Unsupported.empty())
    Result.Unsupported = Outcome.Unsupported;
  if (Outcome.Found) {
    Result.Witness = std::move(In);
    return;
  }
  bool IsNew = Reached.size() > ReachedBefore ||
               (Outcome.IsConclusive && Result.NumCompared <= 4);
  if (IsNew)
    LastProgress = NumTried;
  // Some other inputs become seeds too, so that the search does not stall.
  if (IsNew || Seeds.empty() || (Outcome.IsConclusive && R.oneIn(64))) {
    In.dropUnusedCells();
    Seeds.push_back({std::move(In), Compared});
  }
}

/// Tries all values of the arguments if they are few, and says whether it did.
bool Searcher::tryEveryValue(const Input &First) {
  unsigned Bits = 0;
  for (const Cell &C : First.Cells)
    Bits += C.From.Kind == Origin::Argument && !C.Type.isPointer() ? C.Type.Bits
                                                                   : 64;
  if (Bits > 16 || (Spent / NumTried) << Bits > Budget)
    return false;
  for (uint64_t Values = 0; Values < 1u << Bits && !isOver(); ++Values) {
    Input In = First;
    uint64_t Rest = Values;
    for (Cell &C : In.Cells) {
      C.Value = signedInteger(C.Type.Bits, Rest);
      Rest >>= C.Type.Bits;
    }
    tryInput(std::move(In));
  }
  return true;
}

/// Changes a value of the input so that the operands of a comparison may meet.
void Searcher::satisfyComparison(Input &In, const Seed &Parent) {
  auto [From, To] = R.pick(Parent.Compared);
  if (R.oneIn(2))
    std::swap(From, To);
  To += signedInteger(To.getBitWidth(), R.oneIn(2) ? 0 : R.oneIn(2) ? 1 : -1);
  SmallVector<Cell *, 8> Integers, Equal;
  for (Cell &C : In.Cells)
    if (C.Type.isInteger() && C.From.Kind != Origin::Choice) {
      Integers.push_back(&C);
      if (C.Value.Bits == From.sextOrTrunc(C.Type.Bits))
        Equal.push_back(&C);
    }
  if (Integers.empty())
    return;
  Cell &C = *R.pick(Equal.empty() || R.oneIn(4) ? Integers : Equal);
  APInt Distance = (To - From).sextOrTrunc(C.Type.Bits);
  C.Value = C.Value.Bits + (Equal.empty() && R.oneIn(3) ? -Distance : Distance);
}

void Searcher::mutate(Input &In, const Seed &Parent) {
  if (In.Cells.empty())
    return;
  // Arguments come first, and matter more than any one value in memory.
  size_t Index = R.below(R.oneIn(2) ? std::min<size_t>(In.Cells.size(), 4)
                                    : In.Cells.size());
  Cell &C = In.Cells[Index];
  bool IsInteger = C.Type.isInteger() && C.From.Kind != Origin::Choice;
  unsigned Kind = R.below(10);
  if (Kind < 3 && !Parent.Compared.empty()) {
    satisfyComparison(In, Parent);
  } else if (Kind == 3 && IsInteger) {
    unsigned Bit = R.oneIn(3) ? C.Type.Bits - 1 : R.below(C.Type.Bits);
    C.Value = C.Value.Bits ^ APInt::getOneBitSet(C.Type.Bits, Bit);
  } else if (Kind == 4 && IsInteger) {
    C.Value = C.Value.Bits + signedInteger(C.Type.Bits, R.oneIn(2) ? 1 : -1);
  } else if (Kind == 5 && C.MayBePoison) {
    C.Value = Lane(C.Type.Bits,
                   Pair.IsWritten && R.oneIn(2) ? State::Undef : State::Poison);
  } else if (Kind == 6 && In.Objects.size() > 1) {
    for (InputObject &O : In.Objects)
      if (O.Symbol == NoSymbol && O.NeededAlignment < 4096)
        O.Skew = O.AligningSkew ? O.AligningSkew : O.NeededAlignment;
  } else {
    In.Cells.erase(In.Cells.begin() + Index);
  }
}

/// Makes the values of a witness plainer for as long as it remains one.
void Searcher::shrink(Input &Witness) {
  Comparison First = compare(Pair, Witness, MaxStepsPerExecution);
  uint64_t Steps = 0;
  auto Try = [&](function_ref<void(Input &)> Simplify) {
    if (Steps > StepsToShrink)
      return false;
    Input Simpler = Witness;
    Simplify(Simpler);
    Comparison Outcome = compare(Pair, Simpler, 2 * First.Source.Steps + 100);
    Steps += Outcome.Steps;
    if (!Outcome.Found || Outcome.Found->Kind != First.Found->Kind)
      return false;
    Witness = std::move(Simpler);
    return true;
  };
  Try([](Input &In) {
    for (InputObject &O : In.Objects)
      O.Skew = 0;
  });
  for (size_t Index = 0; Index < Witness.Cells.size(); ++Index) {
    const Cell C = Witness.Cells[Index];
    auto Set = [&](Lane Value) {
      return Try([&](Input &In) { In.Cells[Index].Value = Value; });
    };
    if (!C.IsUsed || (C.Value.isDefined() && C.Value.Bits.isZero()))
      continue;
    Lane Zero(C.Type.Bits, State::Defined);
    Zero.Object = C.Value.Object;
    if (Set(Zero) || C.Type.isPointer() || C.From.Kind == Origin::Choice)
      continue;
    if (C.Type.isFloat()) {
      Set(APFloat(*C.Type.Semantics, 1).bitcastToAPInt());
      continue;
    }
    if (Set(signedInteger(C.Type.Bits, 1)) ||
        Set(signedInteger(C.Type.Bits, -1)) || !C.Value.isDefined())
      continue;
    // This searches by halving for the value nearest to zero that still works.
    APInt Works = C.Value.Bits;
    for (APInt Step = Works.ashr(1); !Step.isZero() && !Step.isAllOnes();
         Step.ashrInPlace(1))
      if (Set(Works - Step))
        Works -= Step;
    if (APInt Nearer =
            Works - signedInteger(C.Type.Bits, Works.isNegative() ? -1 : 1);
        !Nearer.isZero())
      Set(Nearer);
  }
}

SearchResult Searcher::run() {
  using Style = Input::Style;
  auto Fresh = [&](Style Values) {
    tryInput(Input(*Pair.Before->Facts, Hints, R.next(), Values));
  };
  Fresh(Style::Plain);
  // A loop with a fixed number of iterations may need a longer execution.
  if (Endings[Execution::OutOfSteps] && Budget >= MinBudget) {
    StepsPerExecution =
        std::clamp(Budget / 2, StepsOfALongLoop, MaxStepsPerExecution);
    Fresh(Style::Plain);
    if (Endings[Execution::OutOfSteps] > 1) {
      StepsPerExecution = UsualStepsPerExecution;
      // The function may end on other inputs.
      Spent = std::min(Spent, Budget / 2);
    }
  }
  unsigned Limit = MaxInputs;
  if (!isOver() && tryEveryValue(Input(Seeds.front().In)))
    Limit = NumTried + (Seeds.front().In.Cells.empty() ? 0 : 100);

  static constexpr Style Styles[] = {Style::Small, Style::Mixed, Style::Hostile,
                                     Style::Mixed, Style::Small, Style::Mixed};
  while (!isOver() && NumTried < Limit &&
         (Result.NumCompared || NumTried < LastProgress + 200)) {
    if (NumTried < 8 || R.oneIn(2)) {
      Fresh(Styles[NumTried % std::size(Styles)]);
      continue;
    }
    const Seed &Parent = R.pick(Seeds);
    Input In = Parent.In;
    In.Seed = R.next();
    In.Values = R.pick(Styles);
    do
      mutate(In, Parent);
    while (R.oneIn(3));
    tryInput(std::move(In));
  }

  if (Result.Witness)
    shrink(*Result.Witness);
  Result.Obstacle = !Result.Unsupported.empty()
                        ? Execution::Unsupported
                        : Execution::Ending(max_element(Endings) - Endings);
  return std::move(Result);
}

SearchResult searchForWitness(const FunctionPair &Pair, uint64_t Budget) {
  return Searcher(Pair, Budget).run();
}

} // namespace passlens::interp
