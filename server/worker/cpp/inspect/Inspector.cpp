// Finds the value that an Inspect request names, and sends the answer.

#include "inspect/Inspector.h"

using namespace passlens;

static unsigned indexField(const json::Object &Fields, StringRef Key) {
  return Fields.getInteger(Key).value_or(ValuePos::None);
}

void passlens::sendInspection(Module &M, FunctionAnalysisManager &FAM,
                              const json::Object &Fields) {
  const json::Object *At = Fields.getObject("place");
  if (!At)
    reject("request", "there is nothing to inspect");
  unsigned Position = indexField(*At, "function"), Seen = 0;
  auto F = find_if(M, [&](const Function &Candidate) {
    return !Candidate.isDeclaration() && Seen++ == Position;
  });
  if (F == M.end())
    reject("request", "the module has no such function");

  Inspector Facts(*F, Position, FAM);

  json::Object Answer{{"sizes", Facts.sizes()}};
  json::Array Loops;
  auto *User =
      dyn_cast_or_null<Instruction>(Facts.find(Fields.getObject("user")));
  Value *Target = Facts.find(At);
  if (unsigned Index = indexField(Fields, "argument"); Index < F->arg_size()) {
    Answer["value"] = Facts.value(*F->getArg(Index), User);
  } else if (auto *I = dyn_cast_or_null<Instruction>(Target)) {
    if (!I->getType()->isVoidTy())
      Answer["value"] = Facts.value(*I, User);
    Answer["memory"] = Facts.memory(*I);
  } else if (Target) {
    if (auto *BB = dyn_cast<BasicBlock>(Target))
      Answer["block"] = Facts.block(*BB);
    const json::Object *Range = Fields.getObject("headers");
    auto IsInRange = [&](unsigned Block) {
      return Range && Block >= indexField(*Range, "start") &&
             Block < indexField(*Range, "end");
    };
    for (const Loop *L : Facts.get<LoopAnalysis>().getLoopsInPreorder())
      if (Target == L->getHeader() || IsInRange(Facts.indexOf(*L->getHeader())))
        Loops.push_back(Facts.loop(*L));
  }
  Answer["loops"] = std::move(Loops);
  send("inspection", std::move(Answer));
}

Inspector::Inspector(Function &F, unsigned Position,
                     FunctionAnalysisManager &FAM)
    : F(F), FAM(FAM) {
  Positions[&F] = {Position};
  unsigned Blocks = 0;
  for (const BasicBlock &BB : F) {
    Positions[&BB] = {Position, Blocks};
    unsigned Instructions = 0;
    for (const Instruction &I : BB)
      if (!isa<DbgInfoIntrinsic>(I))
        Positions[&I] = {Position, Blocks, Instructions++};
    ++Blocks;
  }
}

Value *Inspector::find(const json::Object *At) const {
  if (!At)
    return nullptr;
  unsigned Block = indexField(*At, "block");
  unsigned Instruction = indexField(*At, "instruction");
  for (const auto &[V, P] : Positions)
    if (P.Block == Block && P.Instruction == Instruction)
      return const_cast<Value *>(V);
  return nullptr;
}

json::Array Inspector::sizes() const {
  json::Array Sizes;
  for (const BasicBlock &BB : F)
    Sizes.push_back(Positions.lookup(&BB.back()).Instruction + 1);
  return Sizes;
}

json::Value Inspector::position(const Value *V) const {
  auto It = Positions.find(V);
  return It == Positions.end() ? json::Value(nullptr) : toJSON(It->second);
}

json::Array Inspector::positions(std::vector<const Value *> Values) const {
  erase_if(Values, [&](const Value *V) { return !Positions.count(V); });
  sort(Values, [&](const Value *Left, const Value *Right) {
    ValuePos L = Positions.lookup(Left), R = Positions.lookup(Right);
    return std::tie(L.Block, L.Instruction) < std::tie(R.Block, R.Instruction);
  });
  json::Array All;
  for (const Value *V : Values)
    All.push_back(position(V));
  return All;
}
