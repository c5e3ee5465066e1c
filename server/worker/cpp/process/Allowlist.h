// Limits the flags and passes that may run if the kernel has no sandbox.

#ifndef PASSLENS_PROCESS_ALLOWLIST_H
#define PASSLENS_PROCESS_ALLOWLIST_H

#include "llvm/Support/JSON.h"

namespace passlens {

/// Ends the process with a `forbidden` event unless each of the request's flags
/// and passes is known to touch no file and to start no program.
void requireAllowlisted(const llvm::json::Object &Request);

} // namespace passlens

#endif
