// Computes and remembers the positions of values in a module.

#include "trace/ValuePos.h"
#include "compat/IR.h"

using namespace passlens;

json::Value passlens::toJSON(const ValuePos &P) {
  json::Object Fields{{"function", P.Function}};
  if (P.Block != ValuePos::None)
    Fields["block"] = P.Block;
  if (P.Instruction != ValuePos::None)
    Fields["instruction"] = P.Instruction;
  return Fields;
}

static bool hasPosition(const Function &F) { return !F.isDeclaration(); }
static bool hasPosition(const BasicBlock &) { return true; }
static bool hasPosition(const Instruction &I) {
  return !isa<DbgInfoIntrinsic>(I);
}

template <typename T> static unsigned indexInParent(const T &Item) {
  return std::count_if(Item.getParent()->begin(), Item.getIterator(),
                       [](const T &Earlier) { return hasPosition(Earlier); });
}

std::optional<ValuePos> passlens::positionOf(const Value &V) {
  auto Parent = [](const auto *Item) {
    return Item->getParent() ? positionOf(*Item->getParent()) : std::nullopt;
  };
  std::optional<ValuePos> P;
  if (const auto *I = dyn_cast<Instruction>(&V)) {
    if ((P = Parent(I)))
      P->Instruction = indexInParent(*I);
  } else if (const auto *BB = dyn_cast<BasicBlock>(&V)) {
    if ((P = Parent(BB)))
      P->Block = indexInParent(*BB);
  } else if (const auto *A = dyn_cast<Argument>(&V)) {
    P = Parent(A);
  } else if (const auto *F = dyn_cast<Function>(&V)) {
    if (F->getParent() && hasPosition(*F))
      P = ValuePos{indexInParent(*F)};
  }
  return P;
}

PositionMap::PositionMap(Module &M, const Function *Only) {
  auto BlocksOf = [&](Function &F) {
    return make_range(!Only || &F == Only ? F.begin() : F.end(), F.end());
  };
  size_t Count = 0;
  for (Function &F : M)
    for (const BasicBlock &BB : BlocksOf(F))
      Count += BB.size() + 1;
  Handles.reserve(Count + M.size());
  Positions.reserve(Count + M.size());
  auto Add = [&](Value &V, ValuePos P) {
    Handles.emplace_back(&V);
    Positions.push_back(P);
  };
  unsigned Definitions = 0;
  for (Function &F : M) {
    if (!hasPosition(F))
      continue;
    Add(F, {Definitions});
    unsigned Blocks = 0;
    for (BasicBlock &BB : BlocksOf(F)) {
      Add(BB, {Definitions, Blocks});
      unsigned Instructions = 0;
      for (Instruction &I : BB)
        if (hasPosition(I))
          Add(I, {Definitions, Blocks, Instructions++});
      ++Blocks;
    }
    ++Definitions;
  }
}

std::optional<ValuePos> PositionMap::of(const Value &V) const {
  if (const auto *A = dyn_cast<Argument>(&V))
    return of(*A->getParent());
  // A new handle is the head of the value's handle list. Walking that list
  // saves a map from values to handles.
  WeakVH Head(const_cast<Value *>(&V));
  for (const ValueHandleBase *H = compat::nextHandle(Head); H;
       H = compat::nextHandle(*H)) {
    size_t Index = (uintptr_t(H) - uintptr_t(Handles.data())) / sizeof(WeakVH);
    if (Index < Handles.size())
      return Positions[Index];
  }
  return std::nullopt;
}
