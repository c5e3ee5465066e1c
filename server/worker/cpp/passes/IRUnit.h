// Represents the IR unit that a pass or an analysis runs on.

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
/// Returns the protocol's name for L.
StringRef spell(Level L);

/// The pointers are valid only while the unit exists.
struct IRUnit {
  passlens::Level Level = Level::Module;
  /// Analysis managers cache the unit's results under this address.
  const void *Key = nullptr;
  /// F is the unit itself or the function that contains it.
  Function *F = nullptr;
  Loop *L = nullptr;
  LazyCallGraph::SCC *C = nullptr;
  /// This is the name that -debug-pass-manager prints.
  SmallString<64> Name;

  static IRUnit of(Module &M);
  static IRUnit of(Function &F);
  static IRUnit of(Loop &L);
  /// A unit of an unknown type is taken to lie in Enclosing.
  static IRUnit of(const compat::CallbackIR &IR, Function *Enclosing);

  /// Returns F or the functions of the SCC, and none for a module.
  SmallVector<Function *, 2> functions() const;
};

/// Returns V as it is written as an operand: `%x`, `%7`, `@"a b"`.
std::string nameOf(const Value &V);

} // namespace passlens

#endif
