// Reports when and why analysis results are computed and invalidated.

#include "trace/AnalysisCacheTracker.h"
#include "compat/AnalysisManagers.h"
#include "compat/Polly.h"
#include "passes/PollyPasses.h"

using namespace passlens;

AnalysisCacheTracker::AnalysisCacheTracker(Tracer &Trace, PassEnv &Env)
    : Trace(Trace), Env(Env) {
  PassInstrumentationCallbacks &PIC = Env.PIC;
  PIC.registerBeforeAnalysisCallback(
      [this](StringRef Class, compat::CallbackIR IR) { computing(Class, IR); });
  PIC.registerAfterAnalysisCallback(
      [this](StringRef Class, compat::CallbackIR IR) { computed(Class, IR); });
  PIC.registerAnalysisInvalidatedCallback(
      [this](StringRef Class, compat::CallbackIR IR) {
        invalidated(Class, IR);
      });
  // This comes before the clearing, and does not say which unit it is. A
  // function's proxy clears its loops one by one, and is then invalidated.
  PIC.registerAnalysesClearedCallback([this](StringRef Name) {
    UnitCleared |= Name != "<possibly invalidated loop>";
  });
}

const AnalysisCacheTracker::Kind &
AnalysisCacheTracker::kindOf(StringRef Class) {
  auto [Entry, IsNew] = Kinds.try_emplace(Class);
  if (IsNew) {
    StringRef Name = Env.nameOfClass(Entry->first());
    Entry->second = {Name, Trace.Writer.name(Name),
                     is_contained({"cycles", "domfrontier", "domtree", "loops",
                                   "postdomtree", "regions"},
                                  Name)};
  }
  return Entry->second;
}

std::optional<unsigned>
AnalysisCacheTracker::findNeedlessInvalidation(const Kind &K, const IRUnit &U) {
  auto It = Invalidations.find({&K, U.Key});
  if (It == Invalidations.end() || !U.F)
    return std::nullopt;
  Invalidation Last = It->second;
  Invalidations.erase(It);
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

void AnalysisCacheTracker::computing(StringRef Class,
                                     const compat::CallbackIR &IR) {
  SaveAndRestore NoPassAtFault(Self.Crash->InAudit, true);
  uint64_t Now = Trace.clock();
  syncCleared();
  const PassRun *R = Trace.innermost();
  IRUnit U = IRUnit::of(IR, R ? R->Unit.F : nullptr);
  Computation C{&kindOf(Class), nullptr, 0, 0, std::nullopt};
  C.UnitId = R && R->Unit.Key == U.Key ? R->UnitId : Trace.Writer.unit(U);
  if (!Running.empty()) {
    Computation &Asker = Computations[Running.back()];
    Asker.Nanos += Now - ChargedUntil;
    C.NeededBy = Asker.Of;
  }
  if (Running.empty() || Computations[Running.back()].UnitId != C.UnitId)
    FunctionUntouched.reset();
  C.NeedlesslyInvalidatedBy = findNeedlessInvalidation(*C.Of, U);

  UnitCache &Held = (U.L ? OfLoops : OfOthers)[U.Key];
  Held.Level = U.Level;
  Held.UnitId = C.UnitId;
  Held.F = U.F;
  Running.push_back(Computations.size());
  Computations.push_back(C);
  ChargedUntil = Trace.clock();
}

void AnalysisCacheTracker::computed(StringRef Class,
                                    const compat::CallbackIR &IR) {
  SaveAndRestore NoPassAtFault(Self.Crash->InAudit, true);
  uint64_t Now = Trace.clock();
  Computation &C = Computations[Running.pop_back_val()];
  C.Nanos += Now - std::exchange(ChargedUntil, Now);
  const void *Key = IR.Key;
  auto &Results = (IR.L ? OfLoops : OfOthers)[Key].Results;
  erase_if(Results, [&](const Result &Old) { return Old.Of == C.Of; });
  Results.push_back({C.Of, Class, ++Serials});
  if (!Running.empty())
    return;
  if (const PassRun *R = Trace.innermost())
    for (const Computation &Done : Computations)
      sendArray(
          "c", R->Id, Done.Of->NameId, Done.UnitId, Done.Nanos,
          (Done.NeededBy ? std::optional(Done.NeededBy->NameId) : std::nullopt),
          Done.NeedlesslyInvalidatedBy);
  Computations.clear();
}

void AnalysisCacheTracker::recordInvalidation(const Kind &K,
                                              const void *UnitKey,
                                              const UnitCache &Of,
                                              std::optional<unsigned> RunId,
                                              const json::Value &Cause) {
  if (!RunId || !SendsArrays)
    return;
  sendArray("d", *RunId, K.NameId, Of.UnitId, Cause);
  if (Of.Level != Level::Function)
    return;
  // What a loop adaptor invalidates describes the function as the adaptor
  // began.
  const PassRun *R = Trace.innermost();
  FunctionVersion Then = R && R->Pass->isLoopAdaptor() && R->Unit.F == Of.F
                             ? R->InitialVersion
                             : Trace.Tracker.versionOf(Of.F);
  if (Then.Serial)
    Invalidations[{&K, UnitKey}] = {*RunId, Then};
}

void AnalysisCacheTracker::invalidated(StringRef Class,
                                       const compat::CallbackIR &IR) {
  SaveAndRestore NoPassAtFault(Self.Crash->InAudit, true);
  syncCleared();
  const Kind &K = kindOf(Class);
  const void *Key = IR.Key;
  bool OnLoop = IR.L;
  auto &Table = OnLoop ? OfLoops : OfOthers;
  auto Held = Table.find(Key);
  if (Held == Table.end())
    return;

  std::optional<unsigned> RunId;
  const PreservedSet *Preserved = nullptr;
  const PassRun *R = Trace.innermost();
  if (OnLoop && LastLoopRun.Preserved && R && !R->Preserved) {
    RunId = LastLoopRun.Id;
    Preserved = LastLoopRun.Preserved;
  } else if (R) {
    RunId = R->Id;
    Preserved = R->Preserved;
  }
  // Nothing tells when a machine pass has returned.
  json::Value Cause = IR.MF ? "not_preserved" : "by_pass";
  if (Preserved) {
    auto Known = Preserved->Invalidated.find(K.Name);
    if (Known != Preserved->Invalidated.end() &&
        Known->second != "cleared_with_proxy")
      Cause = Known->second;
    else
      Cause = Preserved->PreservesNone ? "not_preserved" : "unknown";
  }
  recordInvalidation(K, Key, Held->second, RunId, Cause);
  erase_if(Held->second.Results, [&](const Result &It) { return It.Of == &K; });
  if (Held->second.Results.empty() && Running.empty())
    Table.erase(Held);

  if (Class.contains("InnerAnalysisManagerProxy<"))
    reconcile(IR.F, "cleared_with_proxy");
}

bool AnalysisCacheTracker::isCleared(const void *UnitKey,
                                     const UnitCache &Held) const {
  switch (Held.Level) {
  case Level::Module:
    return compat::AnalysisCache(Env.MAM).isCleared(UnitKey);
  case Level::CGSCC:
    return compat::AnalysisCache(Env.CGAM).isCleared(UnitKey);
  case Level::Function:
    return compat::AnalysisCache(Env.FAM).isCleared(UnitKey);
  case Level::Loop:
    return compat::AnalysisCache(Env.LAM).isCleared(UnitKey);
  case Level::MachineFunction:
    return compat::AnalysisCache(Env.MFAM).isCleared(UnitKey);
  case Level::Other: {
    // A unit is cleared as a whole, so checking one of its results is enough.
    StringRef Class = Held.Results.front().Class;
    return !pollyNameOf(Class).empty() &&
           !is_contained(compat::cachedOnScops(Env.FAM),
                         std::pair(UnitKey, Class));
  }
  default:
    return false;
  }
}

void AnalysisCacheTracker::reconcile(bool LoopsOnly, const json::Value &Cause) {
  SmallVector<std::pair<const void *, UnitCache>, 0> Gone;
  for (auto *Table : {&OfLoops, &OfOthers}) {
    for (auto &[Key, Held] : *Table)
      if (!Held.Results.empty() && isCleared(Key, Held))
        Gone.emplace_back(Key, Held);
    if (LoopsOnly)
      break;
  }
  sort(Gone, [](const auto &A, const auto &B) {
    return A.second.Results.front().Serial < B.second.Results.front().Serial;
  });
  const PassRun *R = Trace.innermost();
  for (const auto &[Key, Held] : Gone) {
    for (const Result &It : Held.Results)
      recordInvalidation(*It.Of, Key, Held,
                         R ? std::optional(R->Id) : std::nullopt, Cause);
    auto &Table = Held.Level == Level::Loop ? OfLoops : OfOthers;
    if (Running.empty())
      Table.erase(Key);
    else
      Table[Key].Results.clear();
  }
}

void AnalysisCacheTracker::syncCleared() {
  if (!std::exchange(UnitCleared, false))
    return;
  const PassRun *R = Trace.innermost();
  reconcile(R && R->Unit.L, "cleared_with_unit");
}

uint64_t AnalysisCacheTracker::serialOf(StringRef Analysis,
                                        const void *UnitKey) const {
  for (const auto *Table : {&OfLoops, &OfOthers})
    if (auto Held = Table->find(UnitKey); Held != Table->end())
      for (const Result &It : Held->second.Results)
        if (It.Of->Name == Analysis)
          return It.Serial;
  return 0;
}

SmallVector<unsigned>
AnalysisCacheTracker::cachedOn(const void *UnitKey) const {
  SmallVector<unsigned> Ids;
  if (auto Held = OfOthers.find(UnitKey); Held != OfOthers.end())
    for (const Result &It : Held->second.Results)
      Ids.push_back(It.Of->NameId);
  return Ids;
}
