// The piece of IR that a pass or an analysis is given.

#ifndef PASSLENS_TRACE_UNIT_H
#define PASSLENS_TRACE_UNIT_H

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
struct Unit {
  passlens::Level Level = Level::Module;
  /// What analysis managers file its results under.
  const void *Key = nullptr;
  /// The function that it is or lies in.
  Function *F = nullptr;
  Loop *L = nullptr;
  LazyCallGraph::SCC *C = nullptr;
  /// As -debug-pass-manager names it.
  SmallString<64> Name;

  static Unit of(Module &M);
  static Unit of(Function &F);
  static Unit of(Loop &L);
  /// A unit of an unknown type is taken to lie in Enclosing.
  static Unit of(const compat::IRUnit &IR, Function *Enclosing);

  /// The functions that it is or lies in. None for a module.
  SmallVector<Function *, 2> functions() const;
};

/// As an operand in IR text: `%x`, `%7`, `@"a b"`.
std::string nameOf(const Value &V);

} // namespace passlens

#endif
