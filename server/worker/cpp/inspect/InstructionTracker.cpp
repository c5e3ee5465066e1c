// Follows the input's instructions through the pipeline with value handles.

#include "inspect/InstructionTracker.h"
#include "inspect/SyntheticLines.h"
#include "process/Crash.h"

using namespace passlens;

static constexpr size_t LongestMention = 200;

InstructionTracker::TrackedInstruction::TrackedInstruction(
    InstructionTracker &Owner, Instruction &I, ValuePos Origin)
    : CallbackVH(&I), Owner(Owner), Origin(Origin), Line(numberedLine(I)),
      Opcode(I.getOpcode()) {
  recordBlock(*I.getParent());
}

void InstructionTracker::TrackedInstruction::recordBlock(BasicBlock &BB) {
  Block = &BB;
  Terminator = BB.empty() ? nullptr : &BB.back();
}

void InstructionTracker::TrackedInstruction::touch() {
  const PassRun *R = Owner.Trace.innermost();
  if (R && !std::exchange(TouchedBy, R->Id))
    Owner.Touched.push_back(this);
}

void InstructionTracker::TrackedInstruction::deleted() {
  touch();
  Owner.ByValue.erase(getValPtr());
  setValPtr(nullptr);
}

void InstructionTracker::TrackedInstruction::allUsesReplacedWith(Value *New) {
  // Passes replace the uses of dead code with poison before they delete it.
  if (isa<PoisonValue>(New) || getValPtr()->use_empty())
    return;
  touch();
  Replacement = New;
}

InstructionTracker::InstructionTracker(Tracer &Trace,
                                       ArrayRef<Function *> Followed)
    : Trace(Trace) {
  for (Function *F : Followed)
    for (Instruction &I : instructions(*F))
      if (std::optional<ValuePos> Origin = Trace.Input.of(I))
        ByValue[&I] = &Tracked.emplace_back(*this, I, *Origin);
}

static void sendChange(unsigned RunId, ValuePos Origin, StringRef Kind,
                       json::Object Fields) {
  send("instruction_change",
       json::Object{{"run", RunId},
                    {"place", Origin},
                    {"what", json::Object{{Kind, std::move(Fields)}}}});
}

void InstructionTracker::runEnds(PassRun &R, const ChangeSet &Own) {
  // A broken pass can leave IR that the printer crashes on.
  runSafely([&] {
    for (const Change &C : Own.Changes)
      if (C.F)
        findMoves(R, *C.F);
    sendTouched(Own);
  });
  for (TrackedInstruction *T : std::exchange(Touched, {})) {
    T->TouchedBy.reset();
    T->Replacement = nullptr;
  }
  Numbers.reset();
}

/// Returns whether the instructions that ended in Terminator are in BB only
/// because their block was merged into another, or split.
static bool movedWithItsBlock(const BasicBlock &BB, const Value *Terminator) {
  const auto *End = cast_or_null<Instruction>(Terminator);
  const BasicBlock *Rest = End ? End->getParent() : nullptr;
  return Rest && (Rest == &BB || (BB.getSingleSuccessor() == Rest &&
                                  Rest->getSinglePredecessor() == &BB));
}

void InstructionTracker::findMoves(const PassRun &R, Function &F) {
  for (Instruction &I : instructions(F)) {
    TrackedInstruction *T = ByValue.lookup(&I);
    if (!T)
      continue;
    BasicBlock &BB = *I.getParent();
    if (T->Block != &BB && !movedWithItsBlock(BB, T->Terminator))
      sendChange(R.Id, T->Origin, "moved", describeValue(BB));
    T->recordBlock(BB);
  }
}

void InstructionTracker::sendTouched(const ChangeSet &Own) {
  if (Touched.empty())
    return;
  DenseMap<std::pair<unsigned, unsigned>, unsigned> Copies;
  for (const Change &C : Own.Changes)
    if (C.F)
      for (const Instruction &I : instructions(*C.F))
        if (unsigned Line = numberedLine(I))
          ++Copies[{Line, I.getOpcode()}];

  for (const TrackedInstruction *T : Touched) {
    const Value *Self = *T, *New = T->Replacement;
    if (New && New != Self && !isa<PoisonValue>(New))
      sendChange(
          *T->TouchedBy, T->Origin, "replaced",
          json::Object{{"with", describeValue(*New)}, {"deleted", !Self}});
    else if (!Self)
      sendChange(*T->TouchedBy, T->Origin, "deleted",
                 json::Object{{"copies", Copies.lookup({T->Line, T->Opcode})}});
  }
}

/// Prints a new instruction in full, and any other value as an operand.
json::Object InstructionTracker::describeValue(const Value &V) {
  if (!Numbers)
    Numbers.emplace(&Trace.M, /*ShouldInitializeAllMetadata=*/false);
  const auto *I = dyn_cast<Instruction>(&V);
  const auto *A = dyn_cast<Argument>(&V);
  const BasicBlock *BB = I ? I->getParent() : dyn_cast<BasicBlock>(&V);
  if (const Function *F = BB ? BB->getParent() : A ? A->getParent() : nullptr)
    Numbers->incorporateFunction(*F);

  std::optional<ValuePos> Origin = A ? std::nullopt : Trace.Input.of(V);
  std::string Text;
  raw_string_ostream OS(Text);
  if (I && !Origin)
    I->print(OS, *Numbers);
  else
    V.printAsOperand(OS, isa<ConstantData>(V), *Numbers);
  StringRef Shown = StringRef(Text).split(", !dbg ").first.trim();
  return json::Object{{"text", text(Shown.take_front(LongestMention))},
                      {"place", Origin}};
}
