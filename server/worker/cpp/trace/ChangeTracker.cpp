// Scans functions for changes since their last fingerprint.

#include "trace/ChangeTracker.h"

using namespace passlens;

/// A function with fewer blocks and instructions is always audited as a whole.
static constexpr size_t MinItemsForBlockChanges = 512;

Extent ChangeSet::extent() const {
  Extent Most =
      Growth || !MachineChanges.empty() ? Extent::Structural : Extent::None;
  for (const Change &C : Changes)
    Most = std::max(Most, C.Extent);
  return Most;
}

ChangeTracker::ChangeTracker(Module &M) : M(M) {
  ChangeSet Everything;
  scanModule(Everything);
}

void ChangeTracker::record(State &S, Function *F, ChangeSet &Found) {
  S.Epoch = Epoch;
  Scratch.computeLabels();
  if (Scratch.isIdenticalTo(S.Latest) && Scratch.Labels == S.Latest.Labels)
    return;
  Extent Difference = Scratch.differenceFrom(S.Latest);
  record(S, {F, std::exchange(S.Latest, Scratch), &S.Latest, Difference},
         Found);
  S.Version.Edges = hashEdges(S.Latest.Edges);
}

void ChangeTracker::record(State &S, Change C, ChangeSet &Found) {
  int Growth = C.After->Instructions - C.Before.Instructions;
  Found.Growth += Growth;
  Size += Growth;
  if (C.Extent != Extent::None)
    S.Version.Serial = ++Serials;
  Found.Changes.push_back(std::move(C));
}

void ChangeTracker::forget(State &S, ChangeSet &Found) {
  Found.Growth -= S.Latest.Instructions;
  Size -= S.Latest.Instructions;
  S = State();
}

void ChangeTracker::scan(Function &F, ChangeSet &Found, bool ByBlock) {
  State &S = States[&F];
  if (!S.Self) {
    forget(S, Found);
    S.Self = &F;
  }
  if (S.Epoch == Epoch)
    return;
  S.Epoch = Epoch;
  ByBlock &= S.Latest.Items.size() >= MinItemsForBlockChanges;
  uint64_t Before =
      std::exchange(S.Digest, ByBlock ? BlockChanges.scan(F, S.Latest)
                                      : digestOf(F, S.Latest));
  // Most pass runs change nothing.
  if (S.Digest == Before)
    return;
  if (const BlockChange *C =
          ByBlock ? BlockChanges.narrow(F, S.Latest, Before) : nullptr)
    return record(
        S, {&F, C->Before, &C->After, C->After.differenceFrom(C->Before), C},
        Found);
  Scratch.compute(F);
  record(S, &F, Found);
}

bool passlens::awaitsDeletion(const Function &F) {
  return F.use_empty() && F.isDiscardableIfUnused() && !F.empty() &&
         &F.front() == &F.back() && !F.front().empty() &&
         isa<UnreachableInst>(F.front().front());
}

void ChangeTracker::discountDeadFunctions(ChangeSet &Found) {
  for (const Change &C : Found.Changes)
    if (C.F && awaitsDeletion(*C.F)) {
      unsigned Left = std::exchange(States[C.F].Latest.Instructions, 0);
      Found.Growth -= Left;
      Size -= Left;
    }
}

void ChangeTracker::scanDeleted(const Change &Changed, ChangeSet &Found) {
  // These addresses may dangle, so they are only looked up. Found may grow, and
  // Changed may lie in it.
  std::vector<const Value *> Work = Changed.Before.Operands;
  while (!Work.empty()) {
    auto Known = States.find(static_cast<const Function *>(Work.back()));
    Work.pop_back();
    if (Known == States.end())
      continue;
    State &S = Known->second;
    auto *F = cast_or_null<Function>(S.Self);
    if (S.Epoch == Epoch || !S.Latest.Instructions ||
        (F && !F->isDeclaration() && !awaitsDeletion(*F)))
      continue;
    append_range(Work, S.Latest.Operands);
    F ? scan(*F, Found) : forget(S, Found);
  }
}

void ChangeTracker::scanModule(ChangeSet &Found) {
  if (Globals.Epoch == Epoch)
    return;
  for (Function &F : M)
    if (!F.isDeclaration() || knows(&F))
      scan(F, Found);
  for (auto It = States.begin(); It != States.end();) {
    State &S = It->second;
    bool Gone = S.Epoch != Epoch || !S.Self;
    if (Gone)
      forget(S, Found);
    It = Gone ? States.erase(It) : std::next(It);
  }
  Scratch.compute(M);
  record(Globals, nullptr, Found);
}

FunctionVersion ChangeTracker::versionOf(const Function *F) const {
  auto It = States.find(F);
  return It != States.end() && It->second.Self ? It->second.Version
                                               : FunctionVersion();
}

bool ChangeTracker::isUntouched(const Function &F) {
  if (!knows(&F))
    return false;
  if (digestOf(F, States[&F].Latest) == States[&F].Digest)
    return true;
  Scratch.compute(F);
  return Scratch.isIdenticalTo(States[&F].Latest);
}
