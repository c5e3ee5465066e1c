// Identifies values by their position in a module, since IR has no lines.

#ifndef PASSLENS_TRACE_VALUEPOS_H
#define PASSLENS_TRACE_VALUEPOS_H

#include "compat/LLVM.h"

namespace passlens {

/// This is the protocol's IrPosition.
struct ValuePos {
  static constexpr unsigned None = ~0U;
  unsigned Function, Block = None, Instruction = None;
};
json::Value toJSON(const ValuePos &P);

/// Returns the current position of a function, argument, block or instruction.
std::optional<ValuePos> positionOf(const Value &V);

/// Remembers where each function, block and instruction was at one moment.
class PositionMap {
public:
  /// Given Only, it leaves out the bodies of the other functions.
  explicit PositionMap(Module &M, const Function *Only = nullptr);
  /// Returns nothing for a value that was created later.
  std::optional<ValuePos> of(const Value &V) const;

private:
  std::vector<WeakVH> Handles;
  std::vector<ValuePos> Positions;
};

} // namespace passlens

#endif
