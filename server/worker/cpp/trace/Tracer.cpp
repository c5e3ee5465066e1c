#include "trace/Tracer.h"
#include "process/Capture.h"
#include "process/Death.h"
#include "llvm/Support/Debug.h"

using namespace passlens;

static constexpr uint64_t NanosBetweenFlushes = 30'000'000;

/// A stretch of the worker's own work. No pass is timed or blamed for it, and
/// it adds nothing to the output of -debug or to LLVM's statistics.
class Tracer::OwnWork {
public:
  explicit OwnWork(Tracer &T)
      : T(T), Start(nanosNow()), Debugging(std::exchange(DebugFlag, false)) {
    Self.Box->InAudit = true;
    const Run *R = T.innermost();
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
    Self.Box->InAudit = false;
    renewDeadline(Now);
  }
  uint64_t clock() const { return Start - T.Overhead; }

private:
  Tracer &T;
  uint64_t Start;
  bool Debugging;
};

Tracer::Tracer(Module &M)
    : M(M), Input(M), Log(Input), Tracker(M), FlushedAt(nanosNow()) {}

uint64_t Tracer::clock() const { return nanosNow() - Overhead; }

/// A CGSCC pass may also replace functions, make new ones, rewrite their
/// callers and delete their callees.
void Tracer::lookAroundSCC(const Run &R, ChangeSet &Found) {
  SmallSetVector<Function *, 8> Work;
  for (LazyCallGraph::Node *N : R.Nodes)
    if (!N->isDead())
      Work.insert(&N->getFunction());
  for (size_t I = 0; I < Work.size(); ++I) {
    Function &F = *Work[I];
    size_t Known = Found.Changes.size();
    Tracker.look(F, Found);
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
    Tracker.lookForDeleted(C, Found);
  }
}

ChangeSet Tracer::look(const Run &R, bool AfterPass) {
  ChangeSet Found;
  // An adaptor's children look at their own units.
  if (R.Slot->IsAdaptor && !R.Unit.F && !(AfterPass && !R.Parent))
    return Found;
  if (R.Unit.F)
    Tracker.look(*R.Unit.F, Found);
  else if (R.Nodes.empty() || R.Slot->IsPlugin || Tracker.isSmall())
    Tracker.lookAtModule(Found);
  else
    lookAroundSCC(R, Found);
  if (AfterPass && !R.Nodes.empty())
    Tracker.discountDeadFunctions(Found);
  return Found;
}

static void credit(Run &R, const ChangeSet &Found) {
  R.Changed |= Found.extent() != Extent::None;
  R.Growth += Found.Growth;
}

Run &Tracer::begin(const Slot &S, const Unit &U) {
  OwnWork Work(*this);
  Run *Parent = innermost();
  if (errs().tell() + outs().tell() != PrintedBytes)
    sendPrinted(JustEnded || !Parent ? JustEnded : Parent->Id);
  JustEnded.reset();

  Run &R = Open.emplace_back();
  R.Id = Runs++;
  R.Slot = &S;
  R.Unit = U;
  R.Parent = Parent;
  if (U.C)
    for (LazyCallGraph::Node &N : *U.C)
      R.Nodes.push_back(&N);

  // A pass that runs others may have done work of its own.
  if (ChangesBetweenRuns || (Parent && !Parent->Slot->IsAdaptor) ||
      (R.Slot->IsPlugin && !Thorough))
    Tracker.distrust();
  ChangeSet Unseen = look(R, /*AfterPass=*/false);
  if (U.F)
    R.Initially = Tracker.versionOf(U.F);
  if (Parent && !ChangesBetweenRuns)
    credit(*Parent, Unseen);
  for (auto &O : Observers)
    O->runBegins(R, Unseen);
  if (Parent) {
    Parent->HasChildren = true;
    Parent->SawLoops |= U.L != nullptr;
  }

  R.UnitId = Log.unit(U);
  Row("b") << S.Id << R.UnitId;
  R.StartedAt = Work.clock();
  return R;
}

void Tracer::skip(const Slot &S, const Unit &U, StringRef Reason) {
  unsigned UnitId = Log.unit(U);
  Row("s") << S.Id << UnitId << ("\"" + Reason + "\"");
  ++Runs;
}

void Tracer::end() {
  OwnWork Work(*this);
  Run &R = Open.back();
  sendPrinted(R.Id);
  if (R.isAuthor() || R.Slot->IsPlugin || !R.Parent ||
      (R.Unit.F && (!R.Slot->isLoopAdaptor() || R.SawLoops)))
    Tracker.distrust();
  ChangeSet Own = look(R, /*AfterPass=*/true);
  if (!R.HasChildren || !ChangesBetweenRuns)
    credit(R, Own);
  for (auto &O : Observers)
    O->runEnds(R, Own);

  Row("e") << R.Changed << R.UnitGone
           << (R.Verdict ? std::optional(R.Verdict->Id) : std::nullopt)
           << Work.clock() - R.StartedAt << R.Growth;
  if (Run *Parent = R.Parent; Parent && R.Changed) {
    Parent->Changed = true;
    Parent->Growth += R.Growth;
    Parent->LastChanger = R.LastChanger.value_or(R.Id);
    if (!Parent->FirstChanger)
      Parent->FirstChanger = R.FirstChanger.value_or(R.Id);
  }
  JustEnded = R.Id;
  Open.pop_back();
}

void Tracer::handLoopNest(const LoopNest &Nest) {
  OwnWork Work(*this);
  for (auto &O : Observers)
    O->handedLoopNest(Open.back(), Nest);
}

void Tracer::finish() {
  OwnWork Work(*this);
  sendPrinted(JustEnded);
  for (auto &O : Observers)
    O->jobEnds();
}

void Tracer::sendPrinted(std::optional<unsigned> Printer) {
  PrintedBytes = errs().tell() + outs().tell();
  std::string Text = takePrinted();
  if (!Text.empty())
    send("printed", json::Object{{"run", Printer}, {"text", text(Text)}});
}
