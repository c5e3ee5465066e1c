// Decides what happens when a flag or a pass opens or changes a file. Calls
// arrive here from the C library's functions that the worker replaces, and
// from the seccomp filter.

#ifndef PASSLENS_PROCESS_FILEACCESS_H
#define PASSLENS_PROCESS_FILEACCESS_H

#include "llvm/Support/JSON.h"
#include <fcntl.h>

namespace passlens {
using namespace llvm;

/// These flags mark an open that was checked here. No other caller uses this
/// combination, and the seccomp filter lets only this one through.
constexpr int CheckedOpenFlags =
    O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC | O_DSYNC;

/// From now on, a write to a file seems to succeed and goes nowhere.
void guardFiles();
bool guardsFiles();
/// From now on, only the files that this Load request allows can be read.
void restrictReading(const json::Object &Load);
/// Names the request that is being served, or none. That decides which events
/// about files may be sent: a process that only forks must stay silent.
void setCurrentRequest(StringRef Kind);

/// The C library and the sanitizers make system calls of their own to learn
/// about the machine, and manage without an answer. So a forbidden read only
/// fails for SystemCall, and ends the job for Function.
enum class CallOrigin { Function, SystemCall };

/// Returns a descriptor, or a negated errno.
int openGuarded(int Directory, const char *Path, int Flags, CallOrigin From);
/// Returns whether a file that was opened for reading is still open.
bool hasOpenInput();
/// Stands in for renaming, linking to or truncating a file.
void changeGuarded(const char *Path);
void renameGuarded(const char *From, const char *To);
void removeGuarded(const char *Path);
/// Tells the server that the result depends on this file, which need not exist.
void noteLookup(const char *Path);

/// Action is a RefusedAction as the protocol spells it. A job sends it at once,
/// so that it survives a crash. Otherwise it is kept for takeRefusals().
void noteRefusal(const char *Action, StringRef Path);
/// Returns the protocol's RefusedAccess events that have not been sent.
json::Array takeRefusals();

} // namespace passlens

#endif
