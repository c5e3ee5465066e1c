// Prints a module in a form in which equal IR has equal text.

#ifndef PASSLENS_INSPECT_CANONICALIZE_H
#define PASSLENS_INSPECT_CANONICALIZE_H

#include "compat/LLVM.h"

namespace passlens {

/// Answers a Canonicalize request, and leaves M changed.
void sendCanonical(Module &M, const json::Object &Fields);

} // namespace passlens

#endif
