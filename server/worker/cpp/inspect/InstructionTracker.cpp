// Follows the input's instructions through the pipeline with value handles.

#include "inspect/InstructionTracker.h"
#include "compat/IR.h"
#include "process/Crash.h"
#include "llvm/Analysis/InstructionSimplify.h"

using namespace passlens;

static constexpr size_t LongestMention = 200;

static Value *conditionOf(Instruction &I) {
  bool Branches = isa<SwitchInst>(I) || compat::branchCondition(I);
  return Branches ? I.getOperand(0) : nullptr;
}

InstructionTracker::TrackedInstruction::TrackedInstruction(
    InstructionTracker &Owner, Instruction &I, Identity Id)
    : CallbackVH(&I), Owner(Owner), Id(Id),
      Lines(numberedLines(I.getDebugLoc().get())), Opcode(I.getOpcode()) {
  recordState(I);
}

void InstructionTracker::TrackedInstruction::recordState(Instruction &I) {
  Block = I.getParent();
  Terminator = &I.getParent()->back();
  Condition = conditionOf(I);
  Branches = Condition;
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
      if (std::optional<ValuePos> Origin = Trace.Input.of(I)) {
        track(I, {*Origin, 0});
        if (unsigned Line = numberedLine(I))
          ByLine[Line] = {*Origin, I.getOpcode()};
      }
}

void InstructionTracker::track(Instruction &I, Identity Id) {
  ByValue[&I] = &Tracked.emplace_back(*this, I, Id);
}

void InstructionTracker::sendChange(unsigned RunId, Identity Id, StringRef Kind,
                                    json::Object Fields) {
  send("instruction_change",
       json::Object{{"run", RunId},
                    {"place", Id.Origin},
                    {"copy", Id.Copy},
                    {"what", json::Object{{Kind, std::move(Fields)}}}});
}

static std::string spellConstant(const Value &V) {
  std::string Text;
  raw_string_ostream OS(Text);
  V.printAsOperand(OS, /*PrintType=*/!V.getType()->isIntegerTy(1));
  return StringRef(Text).take_front(LongestMention).str();
}

/// The inliner folds instructions as it clones them, and those never appear in
/// the caller. This works out beforehand which constants they become.
void InstructionTracker::recordCandidate(const TrackedInstruction &T,
                                         CallBase &Call) {
  Function &Callee = *Call.getCalledFunction();
  auto [Body, IsNew] = Bodies.try_emplace(&Callee);
  if (IsNew)
    for (Instruction &I : instructions(Callee))
      if (const TrackedInstruction *Each = ByValue.lookup(&I))
        Body->second.push_back(Each);
  InlineCandidate &Candidate = Candidates[&T];
  Candidate.Caller = nameOf(*Call.getFunction());
  Candidate.Body = &Body->second;

  DenseMap<const Value *, Value *> Known;
  for (Argument &A : Callee.args())
    if (!A.hasByValAttr())
      Known[&A] = Call.getArgOperand(A.getArgNo());
  for (Instruction &I : instructions(Callee)) {
    SmallVector<Value *> Operands;
    for (Value *V : I.operands())
      Operands.push_back(Known.count(V) ? Known[V] : V);
    Value *Result = conditionOf(I) ? Operands.front() : nullptr;
    if (!I.isTerminator() && !isa<PHINode>(I) && !I.getType()->isVoidTy() &&
        !equal(Operands, I.operand_values()))
      if ((Result = simplifyInstructionWithOperands(&I, Operands,
                                                    Trace.M.getDataLayout())))
        Known[&I] = Result;
    if (const TrackedInstruction *Each = ByValue.lookup(&I);
        Each && isa_and_nonnull<Constant>(Result))
      Candidate.Folded[Each] = spellConstant(*Result);
  }
}

void InstructionTracker::runBegins(PassRun &R, const ChangeSet &) {
  if (!is_contained({"inline", "always-inline", "module-inline"}, R.Pass->Name))
    return;
  SmallVector<Function *, 2> Callers = R.Unit.functions();
  if (R.Unit.Level == Level::Module)
    append_range(Callers, make_pointer_range(Trace.M));
  runSafely([&] {
    for (Function *F : Callers)
      for (Instruction &I : instructions(*F))
        if (auto *Call = dyn_cast<CallBase>(&I);
            Call && Call->getCalledFunction() &&
            !Call->getCalledFunction()->isDeclaration())
          if (const TrackedInstruction *T = ByValue.lookup(Call))
            recordCandidate(*T, *Call);
  });
}

void InstructionTracker::runEnds(PassRun &R, const ChangeSet &Own) {
  // A broken pass can leave IR that the printer crashes on.
  runSafely([&] {
    NewInstructions New;
    for (const Change &C : Own.Changes)
      if (C.F)
        scan(R, *C.F, New);
    for (const TrackedInstruction *T : Touched)
      sendTouched(*T, New);
    for (Instruction *I : New.All)
      if (!ByValue.count(I) &&
          ByLine[numberedLine(*I)].Opcode == I->getOpcode())
        track(*I, sendCopy(R.Id, numberedLines(I->getDebugLoc().get()),
                           nameOf(*I->getFunction())));
  });
  for (TrackedInstruction *T : std::exchange(Touched, {})) {
    T->TouchedBy.reset();
    T->Replacement = nullptr;
  }
  Candidates.clear();
  Bodies.clear();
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

/// Reports the instructions of F that moved, and collects those that are new.
void InstructionTracker::scan(const PassRun &R, Function &F,
                              NewInstructions &New) {
  for (Instruction &I : instructions(F)) {
    if (TrackedInstruction *T = ByValue.lookup(&I)) {
      BasicBlock &BB = *I.getParent();
      if (T->Block != &BB && !movedWithItsBlock(BB, T->Terminator))
        sendChange(R.Id, T->Id, "moved", describeValue(BB));
      T->recordState(I);
    } else if (ByLine.count(numberedLine(I))) {
      LineChain Lines = numberedLines(I.getDebugLoc().get());
      for (size_t Depth = 1; Depth < Lines.size(); ++Depth)
        New.InlinedCalls.emplace(Lines.begin() + Depth, Lines.end());
      New.ByLines.emplace(std::move(Lines), &I);
      New.All.push_back(&I);
    }
  }
}

InstructionTracker::Identity
InstructionTracker::sendCopy(unsigned RunId, const LineChain &Lines,
                             StringRef Function) {
  Original &Of = ByLine[Lines.front()];
  Identity Id{Of.At, ++Of.Copies};
  json::Object Fields{{"function", text(Function)}};
  if (auto Call = ByLine.find(Lines.back());
      Lines.size() > 1 && Call != ByLine.end())
    Fields["inlined_at"] = Call->second.At;
  sendChange(RunId, Id, "copied", std::move(Fields));
  return Id;
}

/// Reports each instruction of an inlined callee that left no copy.
void InstructionTracker::sendVanishedCopies(const TrackedInstruction &Call,
                                            const InlineCandidate &Inlined,
                                            const NewInstructions &New) {
  for (const TrackedInstruction *T : *Inlined.Body) {
    if (T->Lines.empty() || Call.Lines.empty() || !ByLine.count(T->Lines[0]))
      continue;
    LineChain Lines = T->Lines;
    append_range(Lines, Call.Lines);
    auto Folded = Inlined.Folded.find(T);
    bool IsFolded = Folded != Inlined.Folded.end();
    auto IsCopy = [&](const auto &Entry) {
      return Entry.second->getOpcode() == ByLine[Lines.front()].Opcode &&
             (!IsFolded || !T->Branches || conditionOf(*Entry.second));
    };
    auto [First, Last] = New.ByLines.equal_range(Lines);
    if (std::any_of(First, Last, IsCopy))
      continue;
    unsigned RunId = *Call.TouchedBy;
    Identity Id = sendCopy(RunId, Lines, Inlined.Caller);
    if (IsFolded && Instruction::isTerminator(T->Opcode))
      sendChange(RunId, Id, "made_unconditional",
                 json::Object{{"condition", text(Folded->second)}});
    else if (IsFolded)
      sendChange(RunId, Id, "folded",
                 json::Object{{"to", text(Folded->second)}});
    else if (New.InlinedCalls.count(Lines))
      sendChange(RunId, Id, "inlined", {});
    else
      sendChange(RunId, Id, "deleted", json::Object{{"copies", 0}});
    // What is left of a folded branch is no copy of its own.
    for (auto [Same, Left] : make_range(First, Last))
      if (IsFolded && !ByValue.count(Left))
        track(*Left, Id);
  }
}

void InstructionTracker::sendTouched(const TrackedInstruction &T,
                                     const NewInstructions &New) {
  auto Send = [&](StringRef Kind, json::Object Fields) {
    sendChange(*T.TouchedBy, T.Id, Kind, std::move(Fields));
  };
  const Value *Self = T;
  Value *With = T.Replacement;
  if (With == Self || isa_and_nonnull<PoisonValue>(With))
    With = nullptr;
  auto Candidate = Candidates.find(&T);
  if (!Self &&
      (Candidate != Candidates.end() || New.InlinedCalls.count(T.Lines))) {
    Send("inlined", {});
    if (Candidate != Candidates.end())
      sendVanishedCopies(T, Candidate->second, New);
    if (isa_and_nonnull<ConstantData>(With))
      Send("folded", json::Object{{"to", text(spellConstant(*With))}});
    return;
  }
  if (isa_and_nonnull<ConstantData>(With))
    return Send("folded", json::Object{{"to", text(spellConstant(*With))}});
  if (With) {
    Send("replaced",
         json::Object{{"with", describeValue(*With)}, {"deleted", !Self}});
    // A new instruction on the same line goes on in its place.
    if (auto *I = dyn_cast<Instruction>(With);
        I && !Self && I->getParent() && !ByValue.count(I) && !T.Lines.empty() &&
        numberedLines(I->getDebugLoc().get()) == T.Lines)
      track(*I, T.Id);
    return;
  }
  if (Self)
    return;

  SmallVector<Instruction *> Copies;
  Instruction *Jump = nullptr;
  for (auto [Lines, I] : make_range(New.ByLines.equal_range(T.Lines))) {
    if (T.Branches && compat::isBranch(*I) && !conditionOf(*I))
      Jump = I;
    else if (I->getOpcode() == T.Opcode)
      Copies.push_back(I);
  }
  // The jump that replaces a branch may be gone too, if its blocks were merged.
  bool WasConstant = isa_and_nonnull<ConstantInt>(T.Condition);
  if (!Copies.empty() || (!Jump && !WasConstant))
    return Send("deleted", json::Object{{"copies", Copies.size()}});
  json::Object Fields;
  if (WasConstant)
    Fields["condition"] = text(spellConstant(*T.Condition));
  Send("made_unconditional", std::move(Fields));
  if (Jump && !ByValue.count(Jump))
    track(*Jump, T.Id);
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
