#include "refinement/History.h"
#include "refinement/Search.h"
#include "refinement/Witness.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Threading.h"
#include <atomic>
#include <set>
#include <thread>

namespace passlens::interp {

/// The budgets are counted in steps of the interpreter. A module's budget is
/// shared among its searches, and each of those has at least a minimum.
static constexpr uint64_t ModuleBudget = 800'000, BudgetPerInstruction = 100;
static constexpr uint64_t MaxBudget = 400'000;
/// A function that several runs change is searched around each of them and
/// around all of them, with at most this for each of the two kinds.
static constexpr uint64_t BudgetPerFunction = 140'000;
static constexpr uint64_t MinBudgetOfAnIntermediateRun = 3'000;
static constexpr uint64_t BudgetOfWrittenPairs = 1'000'000;

namespace {
/// One function to compare, around one step or around the whole pipeline.
struct Check {
  FunctionPair Pair;
  const History::Step *Step;
  /// If this is the protocol's name of an obstacle, there is no search.
  StringRef Skipped;
  uint64_t Budget = 0;
  SearchResult Result = SearchResult();
};

struct EnteredFunctions : ExecutionListener {
  void entered(const LoweredGlobal &Function) override {
    Names.insert(Function.Name);
  }
  std::set<StringRef> Names;
};
} // namespace

static void runSearches(MutableArrayRef<Check> Checks) {
  static constexpr size_t MaxThreads = 16;
  // The longest searches start first, so that the threads end together.
  std::vector<Check *> Queue;
  for (Check &C : Checks)
    if (C.Skipped.empty())
      Queue.push_back(&C);
  stable_sort(Queue, [](Check *A, Check *B) { return A->Budget > B->Budget; });
  std::atomic<size_t> Next = 0;
  auto Work = [&] {
    for (size_t Index; (Index = Next++) < Queue.size();) {
      Check &C = *Queue[Index];
      C.Result = searchForWitness(C.Pair, C.Budget);
    }
  };
  std::vector<std::thread> Threads;
  size_t Count =
      std::min<size_t>({hardware_concurrency().compute_thread_count(),
                        Queue.size(), MaxThreads});
  while (Threads.size() + 1 < Count)
    Threads.emplace_back(Work);
  Work();
  for (std::thread &Thread : Threads)
    Thread.join();
}

/// Returns the globals that differ, and those that use one that does.
static BitVector affectedGlobals(const Program &Before, const Program &After) {
  BitVector Affected(std::max(Before.Globals.size(), After.Globals.size()));
  for (SymbolId Symbol = 0; Symbol < SymbolId(Affected.size()); ++Symbol)
    Affected[Symbol] = Before.find(Symbol) != After.find(Symbol);
  for (bool Grew = true; std::exchange(Grew, false);)
    for (auto [Symbol, G] : enumerate(Before.Globals))
      if (G && !Affected[Symbol] &&
          any_of(G->Uses, [&](SymbolId Used) { return Affected.test(Used); }))
        Grew = Affected[Symbol] = true;
  return Affected;
}

static bool canBeCompared(const FunctionPair &Pair) {
  const LoweredGlobal *Source = Pair.Before->find(Pair.Source);
  const LoweredGlobal *Target = Pair.After->find(Pair.Target);
  return Source && Target && Source->IsFunction && Source->IsDefined &&
         Target->IsDefined && Source->Signature == Target->Signature;
}

static void addChecks(const Program &Before, const Program &After,
                      bool IsInterprocedural, bool IsJudged,
                      const History::Step *Step, std::vector<Check> &Checks) {
  BitVector Affected =
      IsInterprocedural ? affectedGlobals(Before, After) : BitVector();
  for (auto [Index, Source] : enumerate(Before.Globals)) {
    SymbolId Symbol = Index;
    const LoweredGlobal *Target = After.find(Symbol);
    bool Changed = Source.get() != Target;
    if (!Source || !Target || !Source->IsFunction || !Source->HasBody ||
        !Target->HasBody || Target->AwaitsDeletion ||
        (!Changed && !(IsInterprocedural && Affected[Symbol])))
      continue;
    FunctionPair Pair{&Before, &After, Symbol, Symbol, IsInterprocedural};
    StringRef Skipped = !IsJudged                              ? "not_judged"
                        : IsInterprocedural && Source->IsLocal ? "internal"
                        : !Source->IsDefined                   ? "interposable"
                        : !canBeCompared(Pair)                 ? "signature"
                                                               : "";
    if (Changed || Skipped.empty())
      Checks.push_back({Pair, Step, Skipped});
  }
}

/// Returns the first step that goes wrong on the witness of the whole pipeline.
static std::optional<Check> blame(const History &H, const Check &Whole) {
  for (const History::Step &Step : H.Steps) {
    Check C{Whole.Pair, &Step, "", 0, Whole.Result};
    C.Pair.Before = &Step.Before;
    C.Pair.After = &Step.After;
    if (canBeCompared(C.Pair) &&
        compare(C.Pair, *C.Result.Witness, MaxStepsPerExecution).Found)
      return C;
  }
  // No step is wrong on its own, so one of them left something unspecified, or
  // made a promise that the input breaks. Which one that was is not known.
  return std::nullopt;
}

static json::Object describe(const Check &C) {
  json::Object Out{{"function", json::fixUTF8(C.Pair.target().Name)},
                   {"inputs", C.Result.NumCompared}};
  if (C.Step)
    Out["run"] = C.Step->RunId;
  if (C.Result.Witness)
    Out["witness"] = describeWitness(C.Pair, *C.Result.Witness);
  else if (!C.Result.NumCompared)
    Out["obstacle"] = C.Skipped.empty() ? spell(C.Result.Obstacle) : C.Skipped;
  if (!C.Result.NumCompared && !C.Result.Unsupported.empty())
    Out["unsupported"] = json::fixUTF8(C.Result.Unsupported);
  return Out;
}

json::Object searchHistory(const History &H) {
  std::vector<Check> Checks;
  if (H.HasEachRun)
    for (const History::Step &Step : H.Steps)
      addChecks(Step.Before, Step.After, Step.IsInterprocedural, Step.IsJudged,
                &Step, Checks);
  DenseMap<SymbolId, unsigned> NumSteps;
  for (const Check &C : Checks)
    ++NumSteps[C.Pair.Source];
  size_t NumOfSteps = Checks.size();
  if (H.IsJudged || !H.HasEachRun)
    addChecks(H.Input, H.Output, H.IsInterprocedural, H.IsJudged, nullptr,
              Checks);
  // Where one run made the only change, its check is that of the pipeline too.
  auto IsOnly = [&](const Check &C) {
    return NumSteps.lookup(C.Pair.Source) == 1;
  };
  Checks.erase(
      std::remove_if(Checks.begin() + NumOfSteps, Checks.end(), IsOnly),
      Checks.end());

  auto IsIntermediate = [&](const Check &C) { return C.Step && !IsOnly(C); };
  size_t NumSearches[2] = {};
  for (const Check &C : Checks)
    NumSearches[IsIntermediate(C)] += C.Skipped.empty();
  uint64_t Budget =
      std::max(ModuleBudget, BudgetPerInstruction * H.NumInstructions);
  if (NumSearches[0] && NumSearches[1])
    Budget = std::min(Budget / 2, BudgetPerFunction * NumSteps.size());
  for (Check &C : Checks)
    if (C.Skipped.empty())
      C.Budget = std::clamp(Budget / NumSearches[IsIntermediate(C)],
                            IsIntermediate(C) ? MinBudgetOfAnIntermediateRun
                                              : MinBudget,
                            MaxBudget);
  runSearches(Checks);

  // An internal function is compared on the inputs that lead to it.
  DenseMap<std::pair<const History::Step *, const LoweredGlobal *>, unsigned>
      ThroughCallers;
  for (const Check &C : Checks)
    for (auto [Function, Count] : C.Result.NumComparedIn)
      ThroughCallers[{C.Step, Function}] += C.Result.Witness ? 0 : Count;
  for (Check &C : Checks)
    if (C.Skipped == "internal")
      C.Result.NumCompared = ThroughCallers.lookup({C.Step, &C.Pair.source()});

  json::Array Described;
  EnteredFunctions Suspects;
  DenseSet<const History::Step *> Blamed;
  for (Check &C : Checks) {
    if (C.Result.Witness && !C.Step) {
      if (!H.HasEachRun && !H.HasSuspects) {
        compare(C.Pair, *C.Result.Witness, MaxStepsPerExecution, &Suspects,
                &Suspects);
        continue;
      }
      std::optional<Check> Culprit = blame(H, C);
      if (Culprit && Blamed.contains(Culprit->Step))
        continue;
      if (!Culprit) {
        C.Result.Witness.reset();
        C.Result.NumCompared = 0;
        C.Skipped = "no_pass_at_fault";
      } else {
        C = std::move(*Culprit);
      }
    }
    if (C.Result.Witness)
      Blamed.insert(C.Step);
    Described.push_back(describe(C));
  }
  json::Array Names;
  for (StringRef Name : Suspects.Names)
    Names.push_back(json::fixUTF8(Name));
  return json::Object{{"checks", std::move(Described)},
                      {"suspects", std::move(Names)}};
}

json::Object searchWrittenPairs(const Program &P,
                                ArrayRef<std::pair<SymbolId, SymbolId>> Pairs) {
  std::vector<Check> Checks;
  for (auto [Source, Target] : Pairs) {
    FunctionPair Pair{&P, &P, Source, Target, false, /*IsWritten=*/true};
    StringRef Skipped = canBeCompared(Pair) ? ""
                        : Pair.source().Signature == Pair.target().Signature
                            ? "interposable"
                            : "signature";
    Checks.push_back(
        {Pair, nullptr, Skipped,
         std::max(BudgetOfWrittenPairs / Pairs.size(), 8 * MinBudget)});
  }
  runSearches(Checks);
  json::Array Described;
  for (const Check &C : Checks)
    Described.push_back(describe(C));
  return json::Object{{"checks", std::move(Described)}};
}

} // namespace passlens::interp
