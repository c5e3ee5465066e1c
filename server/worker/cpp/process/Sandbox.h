// Has the kernel keep the worker from writing files, running programs, loading
// libraries and using the network, whatever a flag or a pass asks for.

#ifndef PASSLENS_PROCESS_SANDBOX_H
#define PASSLENS_PROCESS_SANDBOX_H

#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace passlens {
using namespace llvm;

/// For this process and all its children. Returns the means that the kernel
/// has.
std::vector<std::string> enterSandbox();

/// Whether the kernel has any of those means.
bool isSandboxed();

/// Has Landlock, if there is one, forbid reading anything but these files and
/// what is in these folders.
void lockReading(ArrayRef<std::string> Except);

} // namespace passlens

#endif
