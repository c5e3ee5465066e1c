#include "trace/Ledger.h"
#include "compat/AnalysisManagers.h"
#include "polly/Polly.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace passlens;

Ledger::Ledger(Tracer &Trace, Managers &Real) : Trace(Trace), Real(Real) {
  PassInstrumentationCallbacks &PIC = Real.PIC;
  PIC.registerBeforeAnalysisCallback(
      [this](StringRef Class, compat::IRUnit IR) { computing(Class, IR); });
  PIC.registerAfterAnalysisCallback(
      [this](StringRef Class, compat::IRUnit IR) { computed(Class, IR); });
  PIC.registerAnalysisInvalidatedCallback(
      [this](StringRef Class, compat::IRUnit IR) { invalidated(Class, IR); });
  // This comes before the clearing, and does not say which unit it is. A
  // function's proxy clears its loops one by one, and is then invalidated.
  PIC.registerAnalysesClearedCallback([this](StringRef Name) {
    UnitCleared |= Name != "<possibly invalidated loop>";
  });
}

const Ledger::Kind &Ledger::kindOf(StringRef Class) {
  auto [Entry, IsNew] = Kinds.try_emplace(Class);
  if (IsNew) {
    StringRef Name = Real.nameOfClass(Entry->first());
    Entry->second = {Name, Trace.Log.name(Name),
                     is_contained({"cycles", "domfrontier", "domtree", "loops",
                                   "postdomtree", "regions"},
                                  Name)};
  }
  return Entry->second;
}

std::optional<unsigned> Ledger::wastedBy(const Kind &K, const Unit &U) {
  auto It = Losses.find({&K, U.Key});
  if (It == Losses.end() || !U.F)
    return std::nullopt;
  Loss Last = It->second;
  Losses.erase(It);
  if (K.ReadsOnlyCFG)
    return Last.Then.Edges == hashEdges(*U.F) ? std::optional(Last.RunId)
                                              : std::nullopt;
  if (Last.Then.Serial != Trace.Tracker.versionOf(U.F).Serial)
    return std::nullopt;
  // The running pass may have changed the function before it asked.
  if (!FunctionUntouched)
    FunctionUntouched = Trace.Tracker.isUntouched(*U.F);
  return *FunctionUntouched ? std::optional(Last.RunId) : std::nullopt;
}

void Ledger::computing(StringRef Class, const compat::IRUnit &IR) {
  SaveAndRestore NoPassAtFault(Self.Box->InAudit, true);
  uint64_t Now = Trace.clock();
  settle();
  const Run *R = Trace.innermost();
  Unit U = Unit::of(IR, R ? R->Unit.F : nullptr);
  Computation C{&kindOf(Class), nullptr, 0, 0, std::nullopt};
  C.UnitId = R && R->Unit.Key == U.Key ? R->UnitId : Trace.Log.unit(U);
  if (!Running.empty()) {
    Computation &Asker = Computations[Running.back()];
    Asker.Nanos += Now - ChargedUntil;
    C.NeededBy = Asker.Of;
  }
  if (Running.empty() || Computations[Running.back()].UnitId != C.UnitId)
    FunctionUntouched.reset();
  C.SameAsDroppedBy = wastedBy(*C.Of, U);

  Holdings &Held = (U.L ? OfLoops : OfOthers)[U.Key];
  Held.Level = U.Level;
  Held.UnitId = C.UnitId;
  Held.F = U.F;
  Running.push_back(Computations.size());
  Computations.push_back(C);
  ChargedUntil = Trace.clock();
}

void Ledger::computed(StringRef Class, const compat::IRUnit &IR) {
  SaveAndRestore NoPassAtFault(Self.Box->InAudit, true);
  uint64_t Now = Trace.clock();
  Computation &C = Computations[Running.pop_back_val()];
  C.Nanos += Now - std::exchange(ChargedUntil, Now);
  const void *Key = IR.Key;
  auto &Results = (IR.L ? OfLoops : OfOthers)[Key].Results;
  erase_if(Results, [&](const Result &Old) { return Old.Of == C.Of; });
  Results.push_back({C.Of, Class, ++Serials});
  if (!Running.empty())
    return;
  if (const Run *R = Trace.innermost())
    for (const Computation &Done : Computations)
      Row("c") << R->Id << Done.Of->NameId << Done.UnitId << Done.Nanos
               << (Done.NeededBy ? std::optional(Done.NeededBy->NameId)
                                 : std::nullopt)
               << Done.SameAsDroppedBy;
  Computations.clear();
}

void Ledger::dropped(const Kind &K, const void *UnitKey, const Holdings &Of,
                     std::optional<unsigned> RunId, StringRef Cause) {
  if (!RunId)
    return;
  Row("d") << *RunId << K.NameId << Of.UnitId << Cause;
  if (Of.Level != Level::Function)
    return;
  // What a loop adaptor drops has not fitted since its first change.
  const Run *R = Trace.innermost();
  Version Then = R && R->Slot->isLoopAdaptor() && R->Unit.F == Of.F
                     ? R->Initially
                     : Trace.Tracker.versionOf(Of.F);
  if (Then.Serial)
    Losses[{&K, UnitKey}] = {*RunId, Then};
}

void Ledger::invalidated(StringRef Class, const compat::IRUnit &IR) {
  SaveAndRestore NoPassAtFault(Self.Box->InAudit, true);
  settle();
  const Kind &K = kindOf(Class);
  const void *Key = IR.Key;
  bool OnLoop = IR.L;
  auto &Table = OnLoop ? OfLoops : OfOthers;
  auto Held = Table.find(Key);
  if (Held == Table.end())
    return;

  std::optional<unsigned> RunId;
  const Verdict *Claim = nullptr;
  const Run *R = Trace.innermost();
  if (OnLoop && LastLoopRun.Claim && R && !R->Verdict) {
    RunId = LastLoopRun.Id;
    Claim = LastLoopRun.Claim;
  } else if (R) {
    RunId = R->Id;
    Claim = R->Verdict;
  }
  StringRef Cause = "\"by_pass\"";
  if (Claim) {
    auto Known = Claim->Lost.find(K.Name);
    if (Known != Claim->Lost.end() &&
        !StringRef(Known->second).contains("proxy"))
      Cause = Known->second;
    else
      Cause = Claim->ClaimsNothing ? "\"not_claimed\"" : "\"unknown\"";
  }
  dropped(K, Key, Held->second, RunId, Cause);
  erase_if(Held->second.Results, [&](const Result &It) { return It.Of == &K; });
  if (Held->second.Results.empty() && Running.empty())
    Table.erase(Held);

  if (Class.contains("InnerAnalysisManagerProxy<"))
    reconcile(IR.F, "\"cleared_with_proxy\"");
}

bool Ledger::isReallyCached(const void *UnitKey, Level L,
                            StringRef Class) const {
  switch (L) {
  case Level::Module:
    return compat::AnalysisCache(Real.MAM).isCached(UnitKey, Class);
  case Level::CGSCC:
    return compat::AnalysisCache(Real.CGAM).isCached(UnitKey, Class);
  case Level::Function:
    return compat::AnalysisCache(Real.FAM).isCached(UnitKey, Class);
  case Level::Loop:
    return compat::AnalysisCache(Real.LAM).isCached(UnitKey, Class);
  case Level::Other:
    return pollyNameOf(Class).empty() ||
           is_contained(cachedOnScops(Real.FAM), std::pair(UnitKey, Class));
  default:
    return true;
  }
}

void Ledger::reconcile(bool LoopsOnly, StringRef Cause) {
  // A unit is cleared as a whole, so one of its results speaks for all.
  SmallVector<std::pair<const void *, Holdings>, 0> Gone;
  for (auto *Table : {&OfLoops, &OfOthers}) {
    for (auto &[Key, Held] : *Table)
      if (!Held.Results.empty() &&
          !isReallyCached(Key, Held.Level, Held.Results.front().Class))
        Gone.emplace_back(Key, Held);
    if (LoopsOnly)
      break;
  }
  sort(Gone, [](const auto &A, const auto &B) {
    return A.second.Results.front().Serial < B.second.Results.front().Serial;
  });
  const Run *R = Trace.innermost();
  for (const auto &[Key, Held] : Gone) {
    for (const Result &It : Held.Results)
      dropped(*It.Of, Key, Held, R ? std::optional(R->Id) : std::nullopt,
              Cause);
    auto &Table = Held.Level == Level::Loop ? OfLoops : OfOthers;
    if (Running.empty())
      Table.erase(Key);
    else
      Table[Key].Results.clear();
  }
}

void Ledger::settle() {
  if (!std::exchange(UnitCleared, false))
    return;
  const Run *R = Trace.innermost();
  reconcile(R && R->Unit.L, "\"cleared_with_unit\"");
}

uint64_t Ledger::serialOf(StringRef Analysis, const void *UnitKey) const {
  for (const auto *Table : {&OfLoops, &OfOthers})
    if (auto Held = Table->find(UnitKey); Held != Table->end())
      for (const Result &It : Held->second.Results)
        if (It.Of->Name == Analysis)
          return It.Serial;
  return 0;
}
