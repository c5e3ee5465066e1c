// Gives each instruction a line number of its own. Passes copy it to clones and
// put it in their remarks, which name no instruction otherwise.

#ifndef PASSLENS_INSPECT_SYNTHETICLINES_H
#define PASSLENS_INSPECT_SYNTHETICLINES_H

#include "trace/ValuePos.h"

namespace passlens {

/// Synthetic lines start far above the lines of any source file.
constexpr unsigned FirstNumberedLine = 1U << 30;

/// Returns the functions that the protocol's TrackInstructions selects.
std::vector<Function *> followedFunctions(Module &M,
                                          const json::Object &Follow);

void numberLines(Module &M, ArrayRef<Function *> Functions);

/// Returns the synthetic line of I, or zero if it has none.
inline unsigned numberedLine(const Instruction &I) {
  const DebugLoc &Location = I.getDebugLoc();
  return Location && Location.getLine() >= FirstNumberedLine
             ? Location.getLine()
             : 0;
}

} // namespace passlens

#endif
