// Makes the kernel keep the worker from writing files, running programs,
// loading libraries and using the network, whatever a flag or pass asks for.

#ifndef PASSLENS_PROCESS_SANDBOX_H
#define PASSLENS_PROCESS_SANDBOX_H

#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace passlens {
using namespace llvm;

/// Sandboxes this process and its children, and returns the names of the
/// mechanisms that the kernel supports.
std::vector<std::string> enterSandbox();

/// Returns whether the kernel supports any of those mechanisms.
bool isSandboxed();

/// Makes Landlock, if available, forbid reading outside these paths.
void lockReading(ArrayRef<std::string> Except);

} // namespace passlens

#endif
