// Builds and names the IR units that passes and analyses run on.

#include "passes/IRUnit.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace passlens;

StringRef passlens::spell(Level L) {
  static constexpr StringLiteral Names[] = {
      "module",           "cgscc", "function", "loop_nest", "loop",
      "machine_function", "other"};
  return Names[static_cast<int>(L)];
}

IRUnit IRUnit::of(Module &M) {
  IRUnit U;
  U.Key = &M;
  U.Name = "[module]";
  return U;
}

IRUnit IRUnit::of(Function &F) {
  IRUnit U;
  U.Level = Level::Function;
  U.Key = U.F = &F;
  U.Name = F.getName();
  return U;
}

IRUnit IRUnit::of(Loop &L) {
  IRUnit U;
  U.Level = Level::Loop;
  U.Key = U.L = &L;
  U.F = L.getHeader()->getParent();
  U.Name.append({"loop %", L.getName(), " in function ", U.F->getName()});
  return U;
}

IRUnit IRUnit::of(const compat::CallbackIR &IR, Function *Enclosing) {
  if (IR.F)
    return of(*IR.F);
  if (IR.L)
    return of(*IR.L);
  if (IR.M)
    return of(*IR.M);
  IRUnit U;
  U.Key = IR.Key;
  if ((U.C = IR.C)) {
    U.Level = Level::CGSCC;
    U.Name = U.C->getName();
    return U;
  }
  U.Level = IR.MF ? Level::MachineFunction : Level::Other;
  U.F = IR.MF ? &IR.MF->getFunction() : Enclosing;
  if (U.F)
    U.Name = U.F->getName();
  return U;
}

SmallVector<Function *, 2> IRUnit::functions() const {
  SmallVector<Function *, 2> All;
  if (F)
    All.push_back(F);
  if (C)
    for (LazyCallGraph::Node &N : *C)
      All.push_back(&N.getFunction());
  return All;
}

std::string passlens::nameOf(const Value &V) {
  std::string Name;
  raw_string_ostream OS(Name);
  V.printAsOperand(OS, /*PrintType=*/false);
  return Name;
}
