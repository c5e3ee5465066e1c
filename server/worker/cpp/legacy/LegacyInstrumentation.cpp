// Turns the legacy pass manager's execution log into pass runs.

#include "legacy/LegacyInstrumentation.h"
#include "compat/LegacyPassManagers.h"

using namespace passlens;

static const PassInfo *infoOf(const Pass &P) {
  return Pass::lookupPassInfo(P.getPassID());
}

static std::string flagOf(Pass &P) {
  if (PMDataManager *Inner = P.getAsPMDataManager())
    switch (Inner->getPassManagerType()) {
    case PMT_CallGraphPassManager:
      return "cgscc";
    case PMT_LoopPassManager:
      return "loop";
    case PMT_RegionPassManager:
      return "region";
    default:
      return "function";
    }
  const PassInfo *Info = infoOf(P);
  return (Info ? Info->getPassArgument() : P.getPassName()).str();
}

void LegacyInstrumentation::start(legacy::PassManager &PM) {
  tapExecutionLog(PM, [this](const LoggedStep &Step) {
    if (Stopped)
      return;
    // The log has no line for the end of a pass, so the next line implies it.
    bool WasRunning = unwindTo(Step.Manager);
    if (WasRunning && Step.Kind == LoggedStep::Modified)
      modified();
    if (WasRunning)
      endInnermost();
    if (Step.Kind == LoggedStep::Executing)
      executing(Step);
  });
}

void LegacyInstrumentation::stop() {
  while (!Frames.empty())
    endInnermost();
  Stopped = true;
}

void LegacyInstrumentation::expect(const Pass &P, unsigned Element, Role R) {
  Expected[&P] = {P.getPassID(), PassTag{Element, R, ""}};
}

std::optional<PassTag> LegacyInstrumentation::expected(const Pass &P) const {
  // The manager deletes a duplicate analysis, and its address may be reused.
  auto It = Expected.find(&P);
  if (It == Expected.end() || It->second.first != P.getPassID())
    return std::nullopt;
  return It->second.second;
}

bool LegacyInstrumentation::unwindTo(const PMDataManager *Manager) {
  auto Find = [&](auto Test) { return find_if(Frames, Test) - Frames.begin(); };
  size_t Own = Find([&](const Frame &F) { return F.Manager == Manager; });
  size_t Keep = Own < Frames.size()
                    ? Own + 1
                    : 1 + Find([&](const Frame &F) {
                        return F.P->getAsPMDataManager() == Manager;
                      });
  while (Frames.size() > Keep)
    endInnermost();
  return Own < Frames.size() && Frames[Own].Manager == Manager;
}

Pass *LegacyInstrumentation::nextPass(const LoggedStep &Step) {
  ArrayRef<Pass *> Passes = compat::passesOf(*Step.Manager);
  size_t &Next = Cursors[Step.Manager].NextPass;
  for (size_t Tries = 0; Tries < Passes.size(); ++Tries) {
    Pass *P = Passes[Next++ % Passes.size()];
    if (P->getPassName() == Step.PassName)
      return P;
  }
  return nullptr;
}

IRUnit LegacyInstrumentation::unitOf(const LoggedStep &Step) {
  PMDataManager &Manager = *Step.Manager;
  IRUnit U = IRUnit::of(M);
  switch (Manager.getPassManagerType()) {
  case PMT_LoopPassManager:
    return IRUnit::of(compat::currentLoop(Manager));
  case PMT_FunctionPassManager: {
    Cursor &At = Cursors[&Manager];
    if (!Step.UnitName.empty()) {
      At.F = M.getFunction(Step.UnitName);
    } else if ((At.NextPass - 1) % compat::passesOf(Manager).size() == 0) {
      auto Next = std::find_if(
          At.F ? std::next(At.F->getIterator()) : M.begin(), M.end(),
          [](const Function &F) { return !F.hasName() && !F.isDeclaration(); });
      At.F = Next == M.end() ? nullptr : &*Next;
    }
    return At.F ? IRUnit::of(*At.F) : U;
  }
  case PMT_RegionPassManager:
    U.Level = Level::Other;
    U.F = Frames.empty() ? nullptr : Frames.back().F;
    break;
  case PMT_CallGraphPassManager:
    U.Level = Level::CGSCC;
    break;
  default:
    return U;
  }
  U.Name = Step.UnitName;
  return U;
}

/// A pass that the manager scheduled belongs to the next pass that was named.
const PassTag &LegacyInstrumentation::tagOf(Pass &P, PMDataManager &Manager) {
  if (auto Known = Tags.find(&P); Known != Tags.end())
    return Known->second;
  std::function<std::optional<PassTag>(ArrayRef<Pass *>)> FirstAsked =
      [&](ArrayRef<Pass *> Passes) -> std::optional<PassTag> {
    for (Pass *Each : Passes) {
      PMDataManager *Inner = Each->getAsPMDataManager();
      if (auto T =
              Inner ? FirstAsked(compat::passesOf(*Inner)) : expected(*Each))
        return T;
    }
    return std::nullopt;
  };

  bool OnTheFly = !Frames.empty() && !Frames.back().P->getAsPMDataManager();
  std::optional<PassTag> T = expected(P);
  if (!T && !OnTheFly)
    T = FirstAsked(compat::passesOf(Manager).drop_until(
        [&](Pass *Each) { return Each == &P; }));
  for (const Frame &Around : reverse(Frames))
    if (!T && Around.T)
      T = *Around.T;
  if (!T)
    T = PassTag{NoElement, Role::Implicit, ""};
  if (!expected(P) && T->Role != Role::Epilogue)
    T->Role = OnTheFly ? Role::OnTheFly : Role::Implicit;
  T->Name = flagOf(P);
  return Tags[&P] = *T;
}

void LegacyInstrumentation::executing(const LoggedStep &Step) {
  Pass *P = nextPass(Step);
  if (!P)
    return;
  IRUnit U = unitOf(Step);
  const PassTag &T = tagOf(*P, *Step.Manager);
  bool Hidden = T.Role == Role::Epilogue;
  Self.Crash->InFinalVerifier = Hidden && T.Name == "verify";
  Frames.push_back({Step.Manager, P, Hidden ? nullptr : &T, U.F});
  if (Hidden)
    return;
  Stack.enter(T.Name, U.Name, T.Element);
  if (!Trace)
    return;
  const PassRun *Parent = Trace->innermost();
  const PassInstance *&S = Instances[P];
  if (!S)
    S = &Trace->Writer.addInstance(Parent ? Parent->Pass : nullptr, T,
                                   P->getPassName(), U.Level,
                                   P->getAsPMDataManager());
  if (S->isLoopAdaptor())
    Trace->Writer.forgetLoops();
  if (!std::exchange(Started, true)) {
    ChangeSet Early;
    Trace->Tracker.markStale();
    Trace->Tracker.scanModule(Early);
    // The log does not say which pass changed the IR in doInitialization.
    auto IsWritten = [](const auto &Entry) {
      return Entry.second.second.Role == Role::Written;
    };
    if (Early.extent() != Extent::None && count_if(Expected, IsWritten) == 1)
      EarlyGrowth = Early.Growth;
  }
  PassRun &R = Trace->begin(*S, U);
  if (EarlyGrowth && T.Role == Role::Written) {
    R.Changed = true;
    R.Growth = *std::exchange(EarlyGrowth, std::nullopt);
  }
}

/// Reports the analyses that the ending pass does not preserve.
void LegacyInstrumentation::modified() {
  const Frame &Ending = Frames.back();
  if (!Trace || !Ending.T)
    return;
  PassRun &R = *Trace->innermost();
  R.ReportedChange = true;
  const AnalysisUsage &Usage =
      *Ending.Manager->getTopLevelManager()->findAnalysisUsage(Ending.P);
  if (Usage.getPreservesAll())
    return;
  std::map<std::string, unsigned> Invalidated;
  for (const Frame &Around : Frames)
    for (auto [Id, Result] : *Around.Manager->getAvailableAnalysis())
      if (auto Held = UnitOfResult.find(Result);
          Held != UnitOfResult.end() &&
          !is_contained(Usage.getPreservedSet(), Id)) {
        Invalidated[flagOf(*Result)] = Held->second;
        UnitOfResult.erase(Held);
      }
  for (const auto &[Name, UnitId] : Invalidated) {
    unsigned NameId = Trace->Writer.name(Name);
    sendArray("d", R.Id, NameId, UnitId, "not_preserved");
  }
}

void LegacyInstrumentation::endInnermost() {
  Frame Ending = Frames.pop_back_val();
  if (!Ending.T)
    return;
  if (Trace) {
    PassRun &R = *Trace->innermost();
    if (const PassInfo *Info = infoOf(*Ending.P); Info && Info->isAnalysis()) {
      UnitOfResult[Ending.P] = R.UnitId;
      unsigned NameId = Trace->Writer.name(Ending.T->Name);
      sendArray("c", R.Id, NameId, R.UnitId, Trace->clock() - R.StartedAt,
                nullptr, nullptr);
    }
    R.UnitDeleted = R.Unit.L && compat::isCurrentLoopDeleted(*Ending.Manager);
    Trace->end();
  }
  Stack.leave();
}
