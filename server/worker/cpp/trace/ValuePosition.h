// Positions in a module, which stand in for the line numbers that LLVM lacks.

#ifndef PASSLENS_TRACE_VALUEPOSITION_H
#define PASSLENS_TRACE_VALUEPOSITION_H

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/JSON.h"

namespace passlens {
using namespace llvm;

/// The protocol's Place.
struct ValuePosition {
  static constexpr unsigned None = ~0U;
  unsigned Function, Block = None, Instruction = None;
};
json::Value toJSON(const ValuePosition &P);

/// Where a definition, or one of its arguments, blocks or instructions, is now.
std::optional<ValuePosition> placeOf(const Value &V);

/// Where each function, block and instruction was at one moment.
class PositionMap {
public:
  explicit PositionMap(Module &M);
  /// Nothing, for a value that was made later.
  std::optional<ValuePosition> of(const Value &V) const;

private:
  std::vector<WeakVH> Handles;
  std::vector<ValuePosition> Places;
};

} // namespace passlens

#endif
