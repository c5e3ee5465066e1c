// Begins and ends pass runs, and notifies their observers.

#include "trace/Tracer.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "trace/FastHasher.h"
#include "llvm/Support/Debug.h"

using namespace passlens;

static constexpr uint64_t NanosBetweenFlushes = 30'000'000;
/// A job whose audits take less than this would gain nothing from a fork.
static constexpr uint64_t NanosBeforeRunningAhead = 8'000'000;

/// Marks a scope as the worker's own work. No pass is timed or blamed for it,
/// and it adds nothing to the output of -debug or to LLVM's statistics.
class Tracer::OwnWork {
public:
  explicit OwnWork(Tracer &T)
      : T(T), Start(nanosNow()), Debugging(std::exchange(DebugFlag, false)) {
    Self.Crash->InAudit = true;
    const PassRun *R = T.innermost();
    T.Statistics.chargeTo(R ? std::optional(R->Id) : std::nullopt);
  }
  ~OwnWork() {
    T.Statistics.discard();
    DebugFlag = Debugging;
    uint64_t Now = nanosNow();
    if (Now - T.FlushedAt > NanosBetweenFlushes) {
      flushEvents();
      T.FlushedAt = Now = nanosNow();
    }
    T.Overhead += Now - Start;
    Self.Crash->InAudit = false;
    renewDeadline(Now);
  }
  uint64_t clock() const { return Start - T.Overhead; }

private:
  Tracer &T;
  uint64_t Start;
  bool Debugging;
};

Tracer::Tracer(Module &M)
    : M(M), Input(M), Writer(Input), Tracker(M), FlushedAt(nanosNow()) {}

uint64_t Tracer::clock() const { return nanosNow() - Overhead; }

bool Tracer::passes(StringRef Name, const Function &F,
                    function_ref<bool()> Check) {
  if (!Ahead.sharesChecks())
    return Check();
  // The size is one more sign that both processes have the same function.
  uint64_t Size = Tracker.sizeOf(F);
  return Ahead.passes(FastHasher()(Name, &F, F.getName(), Size).get(), Check);
}

void Tracer::scanFunction(const PassRun &R, bool AfterPass, ChangeSet &Found) {
  Function &F = *R.Unit.F;
  auto IsUnchanged = [&] {
    Tracker.scan(F, Found, /*ByBlock=*/R.Unit.L && !Thorough);
    return Found.Changes.empty();
  };
  // A pass that reports a change may have put equal objects at new addresses.
  if (!AfterPass || R.ReportedChange)
    IsUnchanged();
  else if (passes("unchanged", F, IsUnchanged))
    Tracker.markUnchanged(F);
}

/// A CGSCC pass may also replace functions, make new ones, rewrite their
/// callers and delete their callees.
void Tracer::scanAroundSCC(const PassRun &R, ChangeSet &Found) {
  SmallSetVector<Function *, 8> Work;
  for (LazyCallGraph::Node *N : R.Nodes)
    if (!N->isDead())
      Work.insert(&N->getFunction());
  for (size_t I = 0; I < Work.size(); ++I) {
    Function &F = *Work[I];
    size_t Known = Found.Changes.size();
    Tracker.scan(F, Found);
    if (Found.Changes.size() == Known)
      continue;
    const Change &C = Found.Changes.back();
    for (const Value *Operand : C.After->Operands)
      if (const auto *Callee = dyn_cast_or_null<Function>(Operand))
        if (!Callee->isDeclaration() && !Tracker.knows(Callee))
          Work.insert(const_cast<Function *>(Callee));
    if (C.isNew())
      for (User *U : F.users())
        if (auto *Call = dyn_cast<Instruction>(U); Call && Call->getParent())
          Work.insert(Call->getFunction());
    Tracker.scanDeleted(C, Found);
  }
}

ChangeSet Tracer::scan(const PassRun &R, bool AfterPass) {
  ChangeSet Found;
  if (R.Pass->OnlyReads || Ahead.skipsAudits(R))
    return Found;
  // A machine pass seldom changes the IR, and the next IR pass notices that.
  if (Machine && R.Unit.Level == Level::MachineFunction) {
    if (AfterPass)
      Machine->scan(*R.Unit.F, Found);
    return Found;
  }
  if (Machine && AfterPass && R.Pass->CodeGen.UsesMachineCode)
    for (Function &F : M)
      if (Machine->find(F))
        Machine->scan(F, Found);
  // The passes in an adaptor scan their own units.
  if ((IgnoresChanges && IgnoresChanges(*R.Pass)) ||
      (R.Pass->IsAdaptor && !R.Unit.F && !(AfterPass && !R.Parent)))
    return Found;
  if (R.Unit.F)
    scanFunction(R, AfterPass, Found);
  else if (R.Nodes.empty() || R.Pass->IsPlugin || Tracker.isSmall())
    Tracker.scanModule(Found);
  else
    scanAroundSCC(R, Found);
  if (AfterPass && !R.Nodes.empty())
    Tracker.discountDeadFunctions(Found);
  return Found;
}

static void credit(PassRun &R, const ChangeSet &Found) {
  R.Changed |= Found.extent() != Extent::None;
  R.Growth += Found.Growth;
}

PassRun &Tracer::begin(const PassInstance &S, const IRUnit &U) {
  OwnWork Work(*this);
  PassRun *Parent = innermost();
  if (errs().tell() + outs().tell() != PrintedBytes)
    sendPrinted(JustEnded || !Parent ? JustEnded : Parent->Id);
  JustEnded.reset();

  PassRun &R = Open.emplace_back();
  R.Id = Runs++;
  R.Pass = &S;
  R.Unit = U;
  R.Parent = Parent;
  if (U.C)
    for (LazyCallGraph::Node &N : *U.C)
      R.Nodes.push_back(&N);

  if (MayRunAhead && Overhead > NanosBeforeRunningAhead)
    Ahead.start(R);
  Ahead.runBegins(R, Work.clock());

  // A pass that runs others may have done work of its own.
  if (ChangesBetweenRuns || (Parent && !Parent->Pass->IsAdaptor) ||
      (R.Pass->IsPlugin && !Thorough))
    Tracker.markStale();
  ChangeSet Unattributed = scan(R, /*AfterPass=*/false);
  // The job audits the changes that the fork has skipped.
  if (Ahead.isFork())
    Unattributed = {};
  if (U.F)
    R.InitialVersion = Tracker.versionOf(U.F);
  if (Parent && !ChangesBetweenRuns)
    credit(*Parent, Unattributed);
  for (auto &O : Observers)
    O->runBegins(R, Unattributed);
  if (Parent) {
    Parent->HasChildren = true;
    Parent->SawLoops |= U.L != nullptr;
  }

  R.UnitId = Writer.unit(U);
  sendArray("b", S.Id, R.UnitId);
  R.StartedAt = Work.clock();
  return R;
}

void Tracer::skip(const PassInstance &S, const IRUnit &U, StringRef Reason) {
  unsigned UnitId = Writer.unit(U);
  sendArray("s", S.Id, UnitId, Reason);
  ++Runs;
}

void Tracer::end() {
  OwnWork Work(*this);
  PassRun &R = Open.back();
  sendPrinted(R.Id);
  if ((R.ownsChanges() && !R.Pass->OnlyReads) || R.Pass->IsPlugin ||
      !R.Parent ||
      (R.Unit.F && R.HasChildren && (!R.Pass->isLoopAdaptor() || R.SawLoops)))
    Tracker.markStale();
  Ahead.checksBegin(R);
  ChangeSet Own = scan(R, /*AfterPass=*/true);
  if (!R.HasChildren || !ChangesBetweenRuns)
    credit(R, Own);
  R.Changed |= R.Pass->CodeGen.EmitsAssembly && Machine->find(*R.Unit.F);
  for (auto &O : Observers)
    O->runEnds(R, Own);
  Ahead.checksEnd();

  sendArray("e", R.Changed, R.UnitDeleted,
            (R.Preserved ? std::optional(R.Preserved->Id) : std::nullopt),
            Work.clock() - R.StartedAt, R.Growth);
  if (PassRun *Parent = R.Parent; Parent && R.Changed) {
    Parent->Changed = true;
    Parent->Growth += R.Growth;
    Parent->LastChanger = R.LastChanger.value_or(R.Id);
    if (!Parent->FirstChanger)
      Parent->FirstChanger = R.FirstChanger.value_or(R.Id);
  }
  JustEnded = R.Id;
  Open.pop_back();
}

void Tracer::notifyLoopNest(const LoopNest &Nest) {
  OwnWork Work(*this);
  for (auto &O : Observers)
    O->loopNestPassed(Open.back(), Nest);
}

void Tracer::finish() {
  OwnWork Work(*this);
  stopRunningAhead();
  sendPrinted(JustEnded);
}

void Tracer::sendPrinted(std::optional<unsigned> Printer) {
  PrintedBytes = errs().tell() + outs().tell();
  std::string Text = takePrinted();
  if (!Text.empty())
    send("printed", json::Object{{"run", Printer}, {"text", text(Text)}});
}
