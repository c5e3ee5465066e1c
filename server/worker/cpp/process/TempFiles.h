// Keeps a test's temporary files (`%t`) in memory.

#ifndef PASSLENS_PROCESS_TEMPFILES_H
#define PASSLENS_PROCESS_TEMPFILES_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace passlens {
using namespace llvm;

/// Treats the paths that start with Prefix as temporary, unless it is empty.
void setTempFilePrefix(StringRef Prefix);
bool isTempFile(StringRef Path);

/// Returns a descriptor at the file's end, or a negated errno.
int writeTempFile(StringRef Path, bool Truncate);
/// Returns a descriptor at the start of a copy, if the file was written.
std::optional<int> readTempFile(StringRef Path);
/// Returns false unless From was written and To is a temporary file too.
bool renameTempFile(StringRef From, StringRef To);

/// Sends a `written` event for each temporary file.
void sendTempFiles();

} // namespace passlens

#endif
