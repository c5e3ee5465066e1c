// Sends the state of each function that a pass run changed or deleted.

#include "trace/StateObserver.h"
#include "process/Crash.h"

using namespace passlens;

/// The scalar remainder of a vectorized loop has the same metadata, but no
/// vectors.
static unsigned countVectorizedLoops(Function &F) {
  auto HasLoopId = [](const BasicBlock &BB) {
    return BB.back().getMetadata(LLVMContext::MD_loop);
  };
  auto IsVector = [](const Instruction &I) {
    return I.getType()->isVectorTy() ||
           (isa<StoreInst>(I) && I.getOperand(0)->getType()->isVectorTy());
  };
  if (none_of(F, HasLoopId) || none_of(instructions(F), IsVector))
    return 0;
  DominatorTree DT(F);
  LoopInfo LI(DT);
  return count_if(LI.getLoopsInPreorder(), [&](const Loop *L) {
    return findOptionMDForLoop(L, "llvm.loop.isvectorized") &&
           any_of(L->blocks(),
                  [&](BasicBlock *BB) { return any_of(*BB, IsVector); });
  });
}

static void sendState(std::optional<unsigned> RunId, StringRef Name,
                      PortableHash Hash, unsigned VectorizedLoops) {
  sendArray("state", RunId, text(Name), Hash.Whole, Hash.Opcodes,
            Hash.Instructions, VectorizedLoops);
}

StateObserver::StateObserver(Tracer &Trace) : Trace(Trace) {
  record(std::nullopt, nullptr);
  for (Function &F : Trace.M)
    record(std::nullopt, &F);
}

static bool isGone(const Function *F) {
  return !F || F->isDeclaration() || awaitsDeletion(*F);
}

/// F is null for the globals.
void StateObserver::record(std::optional<unsigned> RunId, Function *F) {
  if (F && isGone(F))
    return;
  // A broken pass can leave IR that cannot be walked.
  runSafely([&] {
    MachineFunction *MF =
        F && Trace.Machine ? Trace.Machine->find(*F) : nullptr;
    PortableHash Now = MF  ? Hasher.of(*MF)
                       : F ? Hasher.of(*F)
                           : Hasher.of(Trace.M);
    std::string Name = F ? nameOf(*F) : "";
    State &S = Latest[Name];
    S.Of = F;
    if (std::exchange(S.Hash, Now.Whole) != Now.Whole)
      sendState(RunId, Name, Now, F ? countVectorizedLoops(*F) : 0);
  });
}

void StateObserver::record(std::optional<unsigned> RunId,
                           const ChangeSet &Changes) {
  for (const Change &C : Changes.Changes)
    // Once a function has had machine code, its IR no longer matters.
    if (!C.F || !Selected.count(C.F))
      record(RunId, C.F);
  for (Function *F : Changes.MachineChanges)
    if (Trace.Machine->find(*F)) {
      Selected.insert(F);
      record(RunId, F);
    }
}

void StateObserver::runBegins(PassRun &R, const ChangeSet &Unattributed) {
  record(R.Parent ? R.Parent->Id : LastRun.value_or(R.Id), Unattributed);
}

void StateObserver::runEnds(PassRun &R, const ChangeSet &Own) {
  LastRun = R.Id;
  record(R.Id, Own);
  if (R.Unit.F || !R.Changed)
    return;
  for (auto &[Name, S] : Latest) {
    const auto *F = cast_or_null<Function>(S.Of);
    if (!Name.empty() && isGone(F) && std::exchange(S.Hash, 0))
      sendState(R.Id, Name, {}, 0);
  }
}
