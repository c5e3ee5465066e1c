// Knows the names of Polly's passes and analyses, which LLVM does not list.

#ifndef PASSLENS_PASSES_POLLYPASSES_H
#define PASSLENS_PASSES_POLLYPASSES_H

#include "compat/LLVM.h"

namespace passlens {

/// Returns the pipeline name of one of Polly's classes, or else "".
StringRef pollyNameOf(StringRef Class);

/// Appends the passes and analyses of Polly that PB accepts.
void listPolly(PassBuilder &PB, json::Array &Passes, json::Array &Analyses);

/// Returns the error over which Polly's parser would end the process, if any.
Error checkPollyParameters(PassBuilder &PB, StringRef Pipeline);

} // namespace passlens

#endif
