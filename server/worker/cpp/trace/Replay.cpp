#include "trace/Replay.h"
#include "compat/Driver.h"
#include "process/Death.h"
#include <csignal>

using namespace passlens;

Snapshots::Snapshots(Module &M, const json::Object &Job)
    : M(M), WholeModule(boolField(Job, "whole_snapshots")),
      StopsEarly(stringField(Job, "output") == "nothing") {
  if (const json::Array *Ids = Job.getArray("snapshots"))
    for (const json::Value &Id : *Ids)
      Wanted.insert(Id.getAsInteger().value_or(0));
}

const Origins *Snapshots::placesBefore(unsigned RunId) const {
  auto It = Open.find(RunId);
  return It == Open.end() ? nullptr : It->second.Places.get();
}

std::string Snapshots::print(const Run &R) const {
  std::string Text;
  raw_string_ostream OS(Text);
  // A broken pass can leave IR that the printer crashes on.
  bool Whole = survives([&] {
    if (WholeModule || (!R.Unit.F && R.Nodes.empty()))
      return M.print(OS, nullptr);
    if (R.Unit.F)
      return R.Unit.F->print(OS);
    ListSeparator Blank("\n");
    for (const LazyCallGraph::Node *N : R.Nodes)
      if (!N->isDead())
        N->getFunction().print(OS << Blank);
  });
  return Whole ? Text : Text + "\n; LLVM cannot print the rest.\n";
}

/// A run that was skipped has no snapshot, and is passed over.
void Snapshots::stopIfThrough(unsigned NextRun) {
  if (isReplay() && StopsEarly && Open.empty() && NextRun > *Wanted.rbegin())
    finish("done");
}

void Snapshots::runBegins(Run &R, const ChangeSet &) {
  stopIfThrough(R.Id);
  if (!Wanted.count(R.Id))
    return;
  Start &S = Open[R.Id] = {print(R), std::make_unique<Origins>(M)};
  send("snapshot", json::Object{{"run", R.Id}, {"before", text(S.Text)}});
}

void Snapshots::runEnds(Run &R, const ChangeSet &) {
  auto It = Open.find(R.Id);
  if (It == Open.end())
    return;
  send("snapshot", json::Object{{"run", R.Id},
                                {"bisect_limit", compat::bisectCount()},
                                {"before", text(It->second.Text)},
                                {"after", text(print(R))}});
  Open.erase(It);
}

static const Run *Stopped;

// These are for a debugger, which finds them without debug info.
extern "C" {
LLVM_ATTRIBUTE_USED const char *passlens_pass, *passlens_unit;

/// A release build of LLVM has no dump().
LLVM_ATTRIBUTE_USED void passlens_print_unit() {
  if (Stopped)
    for (const Function *F : Stopped->Unit.functions())
      F->print(errs());
  if (Stopped && Stopped->Unit.Level == Level::Module)
    static_cast<const Module *>(Stopped->Unit.Key)->print(errs(), nullptr);
}

LLVM_ATTRIBUTE_NOINLINE LLVM_ATTRIBUTE_USED void passlens_before_pass() {
#ifdef __x86_64__
  // Stops in this frame, where raise() would stop inside the C library.
  asm volatile("int3" : : : "memory");
#else
  raise(SIGTRAP);
#endif
}
}

void Breakpoint::runBegins(Run &R, const ChangeSet &) {
  if (R.Id != RunId)
    return;
  flushEvents();
  Stopped = &R;
  passlens_pass = R.Slot->Name.c_str();
  passlens_unit = R.Unit.Name.c_str();
  errs() << "passlens: stopped before " << passlens_pass << " on "
         << passlens_unit << "\n";
  passlens_before_pass();
}

void Breakpoint::runEnds(Run &R, const ChangeSet &) {
  if (R.Id == RunId)
    Stopped = nullptr;
}
