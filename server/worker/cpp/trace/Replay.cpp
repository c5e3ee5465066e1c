// Prints the IR around chosen pass runs, or stops there for a debugger.

#include "trace/Replay.h"
#include "compat/Opt.h"
#include "process/Crash.h"
#include "process/Fork.h"
#include <csignal>

using namespace passlens;

SnapshotObserver::SnapshotObserver(Tracer &Trace, const json::Object &Job)
    : M(Trace.M), TimeoutMillis(Job.getInteger("timeout_ms").value_or(0)),
      WholeModule(boolField(Job, "whole_snapshots")),
      StopsEarly(stringField(Job, "output") == "nothing"),
      ExtractsMIR(boolField(Job, "extract_mir")) {
  if (Trace.Machine)
    Machine.emplace(M, *Trace.Machine);
  readWantedRuns(Job);
}

void SnapshotObserver::readWantedRuns(const json::Object &Fields) {
  PauseBefore = Fields.getInteger("pause_before");
  if (const json::Array *Ids = Fields.getArray("snapshots"))
    for (const json::Value &Id : *Ids)
      Wanted.insert(Id.getAsInteger().value_or(0));
}

const PositionMap *SnapshotObserver::positionsBefore(unsigned RunId) const {
  auto It = Open.find(RunId);
  return It == Open.end() ? nullptr : It->second.Positions.get();
}

json::Object SnapshotObserver::Print::identities() const {
  return json::Object{{"groups", json::Array(Groups)},
                      {"nodes", json::Array(Nodes)}};
}

unsigned SnapshotObserver::identity(const void *GroupOrNode) {
  unsigned Next = Identities.size();
  return Identities.try_emplace(GroupOrNode, Next).first->second;
}

void SnapshotObserver::printFunctions(ArrayRef<const Function *> Functions,
                                      Print &P) {
  raw_string_ostream OS(P.Text);
  ModuleSlotTracker Numbers(&M, /*ShouldInitializeAllMetadata=*/false);
  auto AddGroup = [&](AttributeList Attributes) {
    // Attributes are uniqued, and live as long as their context.
    if (Attributes.hasFnAttrs())
      P.Groups.push_back(identity(Attributes.getFnAttrs().begin()));
  };
  ListSeparator Blank("\n");
  for (const Function *F : Functions) {
    F->Value::print(OS << Blank, Numbers);
    AddGroup(F->getAttributes());
    for (const Instruction &I : instructions(*F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        AddGroup(Call->getAttributes());
  }

  // Most of the nodes that have a number are not in the text.
  std::set<unsigned> Printed;
  for (StringRef AfterBang : split(P.Text, '!'))
    if (unsigned Number; !AfterBang.consumeInteger(10, Number))
      Printed.insert(Number);
  ModuleSlotTracker::MachineMDNodeListType Nodes;
  Numbers.collectMDNodes(Nodes, 0, UINT_MAX);
  erase_if(Nodes, [&](auto &Slot) { return !Printed.count(Slot.first); });
  sort(Nodes, less_first());
  for (auto [Number, Node] : Nodes)
    P.Nodes.push_back(json::Array{Number, identity(Node)});
}

SnapshotObserver::Print SnapshotObserver::print(const PassRun &R) {
  Print P;
  // A broken pass can leave IR that the printer crashes on.
  bool Whole = runSafely([&] {
    if (auto Code = Machine ? Machine->print(WholeModule ? nullptr : R.Unit.F,
                                             WholeModule)
                            : std::nullopt) {
      P.Language = Code->Language;
      P.Text = std::move(Code->Text);
      return;
    }
    if (WholeModule || (!R.Unit.F && R.Nodes.empty())) {
      raw_string_ostream OS(P.Text);
      return M.print(OS, nullptr);
    }
    if (R.Unit.F)
      return printFunctions({R.Unit.F}, P);
    SmallVector<const Function *> Alive;
    for (const LazyCallGraph::Node *N : R.Nodes)
      if (!N->isDead())
        Alive.push_back(&N->getFunction());
    printFunctions(Alive, P);
  });
  if (!Whole)
    P.Text += "\n; LLVM cannot print the rest.\n";
  return P;
}

/// Ends the job after the last wanted pass run, even if that one was skipped.
void SnapshotObserver::stopAfterLastWanted(unsigned NextRun) {
  if (!Wanted.empty() && StopsEarly && Open.empty() &&
      NextRun > *Wanted.rbegin())
    finish("done");
}

void SnapshotObserver::runBegins(PassRun &R, const ChangeSet &) {
  while (PauseBefore && R.Id >= *PauseBefore) {
    setTimeout(0);
    readWantedRuns(pauseUntilResumed());
    setTimeout(TimeoutMillis);
  }
  stopAfterLastWanted(R.Id);
  if (Machine)
    Machine->runBegins(R);
  if (!Wanted.count(R.Id))
    return;
  if (ExtractsMIR && Machine) {
    send("snapshot", json::Object{{"run", R.Id},
                                  {"before", text(Machine->extract(R.Unit.F))},
                                  {"before_language", "mir"}});
    finish("done");
  }
  const Function *Only = WholeModule ? nullptr : R.Unit.F;
  Start &S = Open[R.Id] = {print(R), std::make_unique<PositionMap>(M, Only)};
  send("snapshot", json::Object{{"run", R.Id},
                                {"before", text(S.Before.Text)},
                                {"before_language", S.Before.Language}});
}

void SnapshotObserver::runEnds(PassRun &R, const ChangeSet &) {
  if (Machine)
    Machine->runEnds(R, /*IsWanted=*/!Open.empty());
  auto It = Open.find(R.Id);
  if (It == Open.end())
    return;
  const Print &Before = It->second.Before, After = print(R);
  send("snapshot", json::Object{{"run", R.Id},
                                {"bisect_limit", compat::bisectCount()},
                                {"before", text(Before.Text)},
                                {"before_identities", Before.identities()},
                                {"before_language", Before.Language},
                                {"after", text(After.Text)},
                                {"after_language", After.Language},
                                {"after_identities", After.identities()}});
  Open.erase(It);
}

static const PassRun *Stopped;
static const MachineFunction *StoppedIn;

// These are for a debugger, which finds them without debug info.
extern "C" {
LLVM_ATTRIBUTE_USED const char *passlens_pass, *passlens_unit;

/// A release build of LLVM has no dump().
LLVM_ATTRIBUTE_USED void passlens_print_unit() {
  if (Stopped && StoppedIn)
    return StoppedIn->print(errs());
  if (Stopped)
    for (const Function *F : Stopped->Unit.functions())
      F->print(errs());
  if (Stopped && Stopped->Unit.Level == Level::Module)
    static_cast<const Module *>(Stopped->Unit.Key)->print(errs(), nullptr);
}

LLVM_ATTRIBUTE_NOINLINE LLVM_ATTRIBUTE_USED void passlens_before_pass() {
#ifdef __x86_64__
  // This stops in this frame, whereas raise() stops inside the C library.
  asm volatile("int3" : : : "memory");
#else
  raise(SIGTRAP);
#endif
}
}

void BreakpointObserver::runBegins(PassRun &R, const ChangeSet &) {
  if (R.Id != RunId)
    return;
  flushEvents();
  Stopped = &R;
  if (R.Unit.Level == Level::MachineFunction && Trace.Machine)
    StoppedIn = Trace.Machine->find(*R.Unit.F);
  passlens_pass = R.Pass->Name.c_str();
  passlens_unit = R.Unit.Name.c_str();
  errs() << "passlens: stopped before " << passlens_pass << " on "
         << passlens_unit << "\n";
  passlens_before_pass();
}

void BreakpointObserver::runEnds(PassRun &R, const ChangeSet &) {
  if (R.Id == RunId)
    Stopped = nullptr;
}
