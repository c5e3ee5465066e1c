// Gives each instruction a line number of its own. Passes copy it to clones and
// put it in their remarks, which name no instruction otherwise.

#ifndef PASSLENS_INSPECT_SYNTHETICLINES_H
#define PASSLENS_INSPECT_SYNTHETICLINES_H

#include "trace/ValuePos.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace passlens {

/// Synthetic lines start far above the lines of any source file.
constexpr unsigned FirstNumberedLine = 1U << 30;

/// Returns the functions that the protocol's TrackInstructions selects.
std::vector<Function *> followedFunctions(Module &M,
                                          const json::Object &Follow);

/// Adds a subprogram to each of the functions that has none.
void addSubprograms(Module &M, ArrayRef<Function *> Functions);
void numberLines(Module &M, ArrayRef<Function *> Functions);

/// Returns the synthetic line of a location, or zero if it has none.
inline unsigned numberedLine(const DILocation *At) {
  return At && At->getLine() >= FirstNumberedLine ? At->getLine() : 0;
}
inline unsigned numberedLine(const Instruction &I) {
  return numberedLine(I.getDebugLoc().get());
}

/// Holds the synthetic lines of a location and of the calls that it was inlined
/// at, the innermost first.
using LineChain = SmallVector<unsigned, 4>;
LineChain numberedLines(const DILocation *At);

/// Returns the protocol's SourcePosition for a location and for each call that
/// it was inlined at, as the input had them before its lines were numbered.
json::Array sourcePositions(const DILocation *At);

} // namespace passlens

#endif
