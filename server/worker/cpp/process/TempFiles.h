// A test's temporary files (`%t`), which are kept in memory.

#ifndef PASSLENS_PROCESS_TEMPFILES_H
#define PASSLENS_PROCESS_TEMPFILES_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace passlens {
using namespace llvm;

/// Makes each path that starts with Prefix a scratch file. Empty makes none.
void setTempFilePrefix(StringRef Prefix);
bool isTempFile(StringRef Path);

/// Returns a descriptor at the file's end, or a negated errno.
int writeTempFile(StringRef Path, bool Truncate);
/// Returns a descriptor at the start of a copy, if the file was written.
std::optional<int> readTempFile(StringRef Path);
/// False unless From was written and To is a scratch file too.
bool renameTempFile(StringRef From, StringRef To);

/// Sends a `written` event for each.
void sendTempFiles();

} // namespace passlens

#endif
