// The piece of IR that a pass or an analysis is given.

#ifndef PASSLENS_PASSES_IRUNIT_H
#define PASSLENS_PASSES_IRUNIT_H

#include "compat/Instrumentation.h"

namespace passlens {

enum class Level {
  Module,
  CGSCC,
  Function,
  LoopNest,
  Loop,
  MachineFunction,
  Other
};
/// As the protocol spells it.
StringRef spell(Level L);

/// The pointers are good only while the unit lives.
struct IRUnit {
  passlens::Level Level = Level::Module;
  /// What analysis managers file its results under.
  const void *Key = nullptr;
  /// The function that it is or lies in.
  Function *F = nullptr;
  Loop *L = nullptr;
  LazyCallGraph::SCC *C = nullptr;
  /// As -debug-pass-manager names it.
  SmallString<64> Name;

  static IRUnit of(Module &M);
  static IRUnit of(Function &F);
  static IRUnit of(Loop &L);
  /// A unit of an unknown type is taken to lie in Enclosing.
  static IRUnit of(const compat::CallbackIR &IR, Function *Enclosing);

  /// The functions that it is or lies in. None for a module.
  SmallVector<Function *, 2> functions() const;
};

/// As an operand in IR text: `%x`, `%7`, `@"a b"`.
std::string nameOf(const Value &V);

} // namespace passlens

#endif
