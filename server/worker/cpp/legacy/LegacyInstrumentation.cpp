// Begins and ends the pass runs of a legacy pass manager at its probes.

#include "legacy/LegacyInstrumentation.h"
#include "passes/PluginLoader.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/Support/TimeProfiler.h"

using namespace passlens;

std::string passlens::legacyNameOf(Pass &P) {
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
  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  return (Info ? Info->getPassArgument() : P.getPassName()).str();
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

std::optional<PassTag>
LegacyInstrumentation::firstExpected(ArrayRef<Pass *> Passes) const {
  for (Pass *P : Passes) {
    PMDataManager *Inner = P->getAsPMDataManager();
    if (auto T = Inner ? firstExpected(scheduledPasses(*Inner)) : expected(*P))
      return T;
  }
  return std::nullopt;
}

/// -print-before and -print-after schedule these.
static bool isDumpPass(Pass &P) {
  return is_contained({"Print Function IR", "Print Module IR", "Print Loop IR",
                       "Print Region IR", "Print CallGraph IR",
                       "MachineFunction Printer"},
                      P.getPassName());
}

/// A pass that the manager scheduled belongs to the next pass that was added.
void LegacyInstrumentation::tag(Pass &P, PMDataManager &Manager) {
  std::optional<PassTag> T = expected(P);
  if (!T) {
    ArrayRef<Pass *> Passes = compat::passesOf(Manager);
    std::optional<PassTag> Next =
        firstExpected(Passes.drop_until([&](Pass *It) { return It == &P; }));
    if (auto Around = Tags.find(Manager.getAsPass());
        !Next && Around != Tags.end())
      Next = Around->second;
    T = PassTag{Next ? Next->Element : NoElement, Role::Implicit, ""};
    // A manager is hidden only if all its passes are.
    PMDataManager *Inner = P.getAsPMDataManager();
    auto IsShown = [&](Pass *It) {
      std::optional<PassTag> Own = firstExpected(It);
      return Own && Own->Role != Role::Epilogue;
    };
    if (isDumpPass(P) ||
        (Next && Next->Role == Role::Epilogue &&
         (!Inner || none_of(scheduledPasses(*Inner), IsShown))))
      T->Role = Role::Epilogue;
  }
  T->Name = legacyNameOf(P);
  T->CodeGen.UsesMachineCode = is_contained(usageOf(P).getRequiredSet(),
                                            &MachineModuleInfoWrapperPass::ID);
  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  // livedebugvars is registered as an analysis, but takes the DBG_VALUEs out.
  T->OnlyReads = T->Role == Role::Implicit && Info && Info->isAnalysis() &&
                 T->Name != "livedebugvars" && usageOf(P).getPreservesAll() &&
                 !isFromPlugin(Info->getPassName());
  Tags[&P] = *T;
  if (Cache)
    Cache->schedule(P);
}

void LegacyInstrumentation::run(legacy::PassManager &PM, Module &M,
                                Tracer *Trace) {
  this->Trace = Trace;
  if (Trace)
    Cache.emplace(*Trace);
  // LLVM would list the probes in these reports, which must be exact.
  bool ListsPasses =
      (compat::logsLegacyPassRuns() && (!Trace || Self.Crash->WantsStream)) ||
      (!Trace && (TimePassesIsEnabled || timeTraceProfilerEnabled()));
  if (!ListsPasses)
    insertProbes(PM, *this,
                 [&](Pass &P, PMDataManager &Manager) { tag(P, Manager); });
  std::optional<CollectStatistics> Counting;
  if (Trace)
    Counting.emplace();
  IsRunning = true;
  PM.run(M);
  preparesOrFinishes(nullptr);
  IsRunning = false;
}

void LegacyInstrumentation::preparesOrFinishes(Pass *P) {
  // A manager inside an SCC pass manager is initialized during a pass run.
  if (!IsRunning || !Frames.empty())
    return;
  if (std::exchange(IsOutsideRun, false))
    Stack.leave();
  if (!P || Tags[P].Role == Role::Epilogue)
    return;
  IsOutsideRun = true;
  Stack.enter(Tags[P].Name, "[module]", Tags[P].Element);
}

void LegacyInstrumentation::reached(const ProbeSite &Site, const IRUnit &U) {
  if (!IsRunning)
    return;
  preparesOrFinishes(nullptr);
  // After a pass has deleted its loop, the manager skips the next probe.
  while (Frames.size() > Site.Depth)
    endInnermost(/*UnitDeleted=*/Frames.back().Site->Next != Site.Previous);
  if (Cache)
    Cache->forgetFreedResults(Site.LastUses);
  if (Site.Next)
    begin(Site, U);
}

void LegacyInstrumentation::begin(const ProbeSite &Site, const IRUnit &Unit) {
  Pass &P = *Site.Next;
  const PassTag &T = Tags[&P];
  bool IsHidden = T.Role == Role::Epilogue;
  Self.Crash->InFinalVerifier =
      IsHidden && (T.Name == "verify" || T.Name == "machineverifier");
  // A printer of machine code can crash on what the verifier accepts.
  bool IsOnStack =
      !IsHidden || (T.CodeGen.UsesMachineCode && !Self.Crash->InFinalVerifier);
  Frames.push_back({&Site, &T, IsOnStack});
  if (IsOnStack)
    Stack.enter(T.Name, Unit.Name, T.Element);
  if (IsHidden || !Trace)
    return;

  IRUnit U = Unit;
  if (T.CodeGen.UsesMachineCode && U.Level == Level::Function)
    U.Level = Level::MachineFunction;
  const PassRun *Parent = Trace->innermost();
  const PassInstance *&S = Instances[&P];
  if (!S)
    S = &Trace->Writer.addInstance(Parent ? Parent->Pass : nullptr, T,
                                   P.getPassName(), U.Level,
                                   P.getAsPMDataManager());
  if (S->isLoopAdaptor())
    Trace->Writer.forgetLoops();
  if (!std::exchange(HasBegun, true)) {
    ChangeSet Early;
    Trace->Tracker.markStale();
    Trace->Tracker.scanModule(Early);
    // With several passes, it is not known whose doInitialization did it.
    auto IsShown = [](const auto &Entry) {
      return is_contained({Role::Written, Role::Member},
                          Entry.second.second.Role);
    };
    if (Early.extent() != Extent::None && count_if(Expected, IsShown) == 1)
      EarlyGrowth = Early.Growth;
  }
  PassRun &R = Trace->begin(*S, U);
  R.LegacyPass = &P;
  if (EarlyGrowth && T.Role == Role::Written) {
    R.Changed = true;
    R.Growth = *std::exchange(EarlyGrowth, std::nullopt);
  }
}

void LegacyInstrumentation::endInnermost(bool UnitDeleted) {
  Frame Ending = Frames.pop_back_val();
  if (Trace && Ending.T->Role != Role::Epilogue) {
    PassRun &R = *Trace->innermost();
    R.UnitDeleted = UnitDeleted;
    R.ReportedChange = UnitDeleted ||
                       hasReportedChange(*Ending.Site->Manager) ||
                       usageOf(*R.LegacyPass).getPreservesAll();
    Cache->passReturned(R);
    Trace->end();
    Cache->cacheResult(*Ending.Site->Next);
  }
  if (Ending.IsOnStack)
    Stack.leave();
}
