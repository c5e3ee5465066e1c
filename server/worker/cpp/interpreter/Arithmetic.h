// Integer and floating-point operations on single lanes.

#ifndef PASSLENS_INTERPRETER_ARITHMETIC_H
#define PASSLENS_INTERPRETER_ARITHMETIC_H

#include "interpreter/Program.h"

namespace passlens::interp {

struct LaneOperation : Opcode {
  /// These are the types of the first operand and of the result.
  ScalarType From, To;
  /// Where the IR allows several results, the source gets a lane that stands
  /// for all of them, and the target gets one of them.
  bool IsSource;
  /// This is ExecutionOptions::IsStrict.
  bool IsStrict;
};

/// The caller has ruled out a division that is undefined behavior.
Lane evaluate(const LaneOperation &Op, ArrayRef<const Lane *> Operands);

/// Applies the fast-math flags of a `select`, a `phi` or a call to its result.
void applyFastMath(unsigned Flags, const ScalarType &T, bool IsSource, Lane &L);

/// Returns the classes to which a floating-point lane may belong.
FPClassTest classesOf(const Lane &L, const ScalarType &T);

} // namespace passlens::interp

#endif
