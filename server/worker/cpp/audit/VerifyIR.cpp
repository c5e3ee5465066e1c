// Runs LLVM's verifier, and finds the values that its messages refer to.

#include "audit/VerifyIR.h"
#include "audit/VerifierOutput.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include <set>

using namespace passlens;

/// Each invalid function costs a numbering of the module, hence this limit.
static constexpr size_t MaxExplained = 1000;

bool IncrementalVerifier::printsOrCrashes(function_ref<void()> Verify) {
  if (!Legacy) {
    Legacy.reset(createVerifierPass(/*FatalErrors=*/false));
    Legacy->doInitialization(M);
  }
  bool Survived = false;
  // The legacy verifier pass reports a failure only by printing.
  bool Printed = printsErrors([&] { Survived = runSafely(Verify); });
  if (Survived && !Printed)
    return false;
  BuryPointer(std::move(Legacy));
  return true;
}

bool IncrementalVerifier::mayBeInvalid(Function &F) {
  return printsOrCrashes([&] { Legacy->runOnFunction(F); });
}

bool IncrementalVerifier::mayHaveInvalidGlobals() {
  return printsOrCrashes([&] { Legacy->doFinalization(M); });
}

namespace {
/// Finds the values in verifier messages by printing each as the verifier does.
class MessageResolver {
public:
  MessageResolver(Module &M, Function *F) : M(M), F(F), Numbers(&M) {
    if (!F)
      return;
    // A message about a declaration can list an instruction that uses it.
    if (F->isDeclaration())
      for (User *U : F->users())
        if (auto *I = dyn_cast<Instruction>(U); I && I->getParent())
          addInstruction(*I);
    Numbers.incorporateFunction(*F);
    for (Argument &A : F->args())
      addOperand(A);
    for (BasicBlock &BB : *F) {
      addOperand(BB);
      for (Instruction &I : BB)
        addInstruction(I);
    }
  }

  std::vector<Problem> problems(ArrayRef<VerifierMessage> Messages);

private:
  void addOperand(Value &V) {
    std::string Text;
    raw_string_ostream OS(Text);
    V.printAsOperand(OS, /*PrintType=*/true, Numbers);
    ByText[Text].push_back(&V);
  }
  void addInstruction(Instruction &I) {
    std::string Text;
    raw_string_ostream OS(Text);
    I.print(OS, Numbers);
    ByText[Text].push_back(&I);
    // A pass may have taken a definition out of its block.
    for (Value *Operand : I.operands())
      if (auto *Def = dyn_cast_or_null<Instruction>(Operand))
        if (!Def->getParent() && Detached.insert(Def).second)
          addInstruction(*Def);
  }
  ArrayRef<Value *> candidates(StringRef Item);
  std::vector<VerifierMessage>
  verifyWithDuplicatesLabelled(ArrayRef<VerifierMessage> Messages);

  Module &M;
  Function *F;
  ModuleSlotTracker Numbers;
  StringMap<SmallVector<Value *, 1>> ByText;
  SmallPtrSet<Instruction *, 2> Detached;
  bool HasGlobals = false;
};
} // namespace

static constexpr StringLiteral DuplicateLabel = "passlens.twin.";

static std::vector<VerifierMessage> verifierMessages(Function &F) {
  return parseVerifierOutput([&](raw_ostream &OS) { verifyFunction(F, &OS); });
}

/// Maps each message to the instruction that the verifier was visiting each
/// time it printed that message, or to null. A stray debug marker on every
/// instruction makes the verifier print a line as it reaches each.
static StringMap<SmallVector<Instruction *, 1>>
findVisitedInstructions(Function &F) {
  DbgMarker Stray;
  std::vector<std::pair<Instruction *, DbgMarker *>> Own;
  for (Instruction &I : instructions(F))
    Own.emplace_back(&I, std::exchange(I.DebugMarker, &Stray));
  std::vector<VerifierMessage> Output;
  runSafely([&] { Output = verifierMessages(F); });
  for (auto [I, Marker] : Own)
    I->DebugMarker = Marker;

  StringMap<SmallVector<Instruction *, 1>> Visiting;
  size_t Visited = 0;
  for (const VerifierMessage &C : Output)
    if (C.Sentence == "Instruction has invalid DebugMarker")
      Visited = std::min(Visited + 1, Own.size());
    else
      Visiting[C.Sentence].push_back(Visited ? Own[Visited - 1].first
                                             : nullptr);
  return Visiting;
}

/// Adds the instruction to each problem whose message lists nothing to locate.
static void addUnlistedInstructions(Function &F, std::vector<Problem> &All) {
  auto HasPosition = [](const Problem &P) {
    return any_of(P.Sites,
                  [](const ProblemSite &S) { return S.V || S.isNode(); });
  };
  if (all_of(All, HasPosition))
    return;
  StringMap<SmallVector<Instruction *, 1>> Visiting =
      findVisitedInstructions(F);
  StringMap<size_t> TimesPrinted;
  for (Problem &P : All) {
    ArrayRef<Instruction *> Each = Visiting[P.Detail];
    size_t Index = TimesPrinted[P.Detail]++;
    if (!HasPosition(P) && Index < Each.size() && Each[Index])
      P.Sites.push_back(Each[Index]);
  }
}

ArrayRef<Value *> MessageResolver::candidates(StringRef Item) {
  if (Item.starts_with("ptr ") && !std::exchange(HasGlobals, true))
    for (GlobalValue &G : M.global_values())
      addOperand(G);
  auto It = ByText.find(Item);
  return It == ByText.end() ? ArrayRef<Value *>() : It->second;
}

/// Instructions without a result can print identically. Distinct metadata on
/// each shows which one the verifier means.
std::vector<VerifierMessage> MessageResolver::verifyWithDuplicatesLabelled(
    ArrayRef<VerifierMessage> Messages) {
  DenseMap<Instruction *, unsigned> KindOf;
  for (const VerifierMessage &C : Messages)
    for (const std::string &Item : C.Items)
      if (ArrayRef<Value *> Duplicates = candidates(Item);
          Duplicates.size() > 1)
        for (auto [Index, Duplicate] : enumerate(Duplicates))
          if (auto *I = dyn_cast<Instruction>(Duplicate))
            KindOf[I] = M.getMDKindID((DuplicateLabel + Twine(Index)).str());
  if (KindOf.empty())
    return {};
  for (auto [I, Kind] : KindOf)
    I->setMetadata(Kind, MDNode::get(M.getContext(), {}));
  std::vector<VerifierMessage> Again = verifierMessages(*F);
  for (auto [I, Kind] : KindOf)
    I->setMetadata(Kind, nullptr);
  return Again;
}

std::vector<Problem>
MessageResolver::problems(ArrayRef<VerifierMessage> Messages) {
  std::vector<VerifierMessage> Labelled =
      verifyWithDuplicatesLabelled(Messages);
  std::vector<Problem> All;
  for (auto [N, C] : enumerate(Messages)) {
    bool Dominance = C.Sentence == "Instruction does not dominate all uses!";
    Problem P{Dominance ? "dominance" : "verifier", C.Sentence, F};
    for (auto [K, Item] : enumerate(C.Items)) {
      ArrayRef<Value *> Duplicates = candidates(Item);
      size_t Index = 0;
      if (N < Labelled.size() && K < Labelled[N].Items.size())
        StringRef(Labelled[N].Items[K])
            .rsplit(DuplicateLabel)
            .second.consumeInteger(10, Index);
      P.Sites.push_back(Index < Duplicates.size()
                            ? ProblemSite(Duplicates[Index])
                            : ProblemSite(Item));
    }
    All.push_back(std::move(P));
  }
  if (F)
    addUnlistedInstructions(*F, All);
  return All;
}

std::vector<Problem> passlens::explainInvalid(Function &F) {
  std::vector<VerifierMessage> Messages = verifierMessages(F);
  if (Messages.empty())
    return {};
  return MessageResolver(*F.getParent(), &F).problems(Messages);
}

std::vector<Problem> passlens::explainInvalid(Module &M) {
  std::vector<Problem> All;
  std::set<VerifierMessage> Seen;
  IncrementalVerifier Verifier(M);
  for (Function &F : M) {
    if (All.size() >= MaxExplained)
      return All;
    if (!Verifier.mayBeInvalid(F))
      continue;
    std::vector<VerifierMessage> Messages = verifierMessages(F);
    std::vector<Problem> Problems = MessageResolver(M, &F).problems(Messages);
    for (auto [C, P] : zip(Messages, Problems)) {
      // An invalid metadata node is reported for each function that reaches it.
      bool AboutF = any_of(P.Sites, [](const ProblemSite &S) { return S.V; });
      if (Seen.insert(C).second || AboutF || C.Items.empty())
        All.push_back(std::move(P));
    }
  }
  if (!All.empty() && !Verifier.mayHaveInvalidGlobals())
    return All;
  std::vector<VerifierMessage> Rest =
      parseVerifierOutput([&](raw_ostream &OS) { verifyModule(M, &OS); });
  erase_if(Rest, [&](const VerifierMessage &C) { return Seen.count(C); });
  append_range(All, MessageResolver(M, nullptr).problems(Rest));
  return All;
}
