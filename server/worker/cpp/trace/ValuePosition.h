// Identifies values by their position in a module, since LLVM keeps no line
// numbers for IR.

#ifndef PASSLENS_TRACE_VALUEPOSITION_H
#define PASSLENS_TRACE_VALUEPOSITION_H

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/JSON.h"

namespace passlens {
using namespace llvm;

/// This is the protocol's Place.
struct ValuePosition {
  static constexpr unsigned None = ~0U;
  unsigned Function, Block = None, Instruction = None;
};
json::Value toJSON(const ValuePosition &P);

/// Returns the current position of a function, argument, block or instruction.
std::optional<ValuePosition> positionOf(const Value &V);

/// Remembers the position of each function, block and instruction at one
/// moment.
class PositionMap {
public:
  explicit PositionMap(Module &M);
  /// Returns nothing for a value that was created later.
  std::optional<ValuePosition> of(const Value &V) const;

private:
  std::vector<WeakVH> Handles;
  std::vector<ValuePosition> Positions;
};

} // namespace passlens

#endif
