// Adds locations or weights where they are missing, and reports their loss.

#include "audit/DropAuditor.h"
#include "process/Crash.h"
#include "trace/SyntheticLines.h"
#include "llvm/IR/MDBuilder.h"

using namespace passlens;

/// Findings are limited because describing one numbers the whole module.
static constexpr unsigned MaxDropsOfPass = 8;

DropAuditor::DropAuditor(Tracer &Trace, bool OfWeights)
    : Trace(Trace), OfWeights(OfWeights) {
  std::vector<Function *> Defined = followedFunctions(Trace.M, {});
  if (!OfWeights)
    addSubprograms(Trace.M, Defined);
  for (Function *F : Defined)
    complete(*F);
  ChangeSet Added;
  Trace.Tracker.markStale();
  Trace.Tracker.scanModule(Added);
}

static void addLocations(Function &F) {
  // A function that a pass has made may have no debug info on purpose.
  DISubprogram *Scope = F.getSubprogram();
  unsigned Line = FirstNumberedLine;
  for (Instruction &I : instructions(F))
    if (++Line; Scope && !I.getDebugLoc())
      I.setDebugLoc(DILocation::get(F.getContext(), Line, 0, Scope));
}

static void addWeights(Function &F) {
  // Some passes keep weights only in a function that has a profile.
  if (!F.getMetadata(LLVMContext::MD_prof))
    F.setEntryCount(1000);
  for (Instruction &I : instructions(F)) {
    if (!takesWeights(I) || I.getMetadata(LLVMContext::MD_prof))
      continue;
    // The weights differ, so that it shows if a pass mixes them up.
    SmallVector<uint32_t> Each(I.isTerminator() ? I.getNumSuccessors() : 2);
    for (auto [Index, Weight] : enumerate(Each))
      Weight = 30 + 20 * Index;
    I.setMetadata(LLVMContext::MD_prof,
                  MDBuilder(F.getContext()).createBranchWeights(Each));
  }
}

void DropAuditor::complete(Function &F) {
  if (F.isDeclaration())
    return;
  if (!OfWeights)
    return addLocations(F);
  addWeights(F);
  Weights[&F] = recordWeights(F);
}

/// What is added here must not count as a change by the next pass.
void DropAuditor::complete(const ChangeSet &Changes) {
  ChangeSet Added;
  for (const Change &C : Changes.Changes)
    if (C.F && runSafely([&] { complete(*C.F); }))
      Trace.Tracker.rescan(*C.F, Added);
}

void DropAuditor::report(const PassRun &R, const Problem &P) {
  if (++Reported[R.Pass] <= MaxDropsOfPass)
    send("finding",
         json::Object{
             {"run", R.Id},
             {"problem", ProblemSerializer(Trace.M, &Trace.Input).problem(P)}});
}

void DropAuditor::audit(const PassRun &R, const Change &C) {
  Drops Found = OfWeights ? droppedWeights(C) : droppedLocations(C);
  for (Instruction *I : Found.Old)
    report(R,
           {OfWeights ? "dropped_weights" : "dropped_location", "", C.F, {I}});
  for (Instruction *I : Found.New)
    report(R,
           {OfWeights ? "missing_weights" : "missing_location", "", C.F, {I}});
  if (OfWeights && !C.isNew())
    for (const Problem &P : findWrongWeights(Weights[C.F], *C.F))
      report(R, P);
}

void DropAuditor::runBegins(PassRun &, const ChangeSet &Unattributed) {
  complete(Unattributed);
}

void DropAuditor::runEnds(PassRun &R, const ChangeSet &Own) {
  runSafely([&] {
    for (const Change &C : Own.Changes)
      if (C.F && R.ownsChanges())
        audit(R, C);
  });
  complete(Own);
}
