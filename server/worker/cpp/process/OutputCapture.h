// Captures what LLVM and its passes print.

#ifndef PASSLENS_PROCESS_OUTPUTCAPTURE_H
#define PASSLENS_PROCESS_OUTPUTCAPTURE_H

#include "process/CrashContext.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace passlens {

/// Redirects the standard output and error to the files in Self.
void startCapture();
/// Applies the protocol's OutputKind. A stream that it names is sent at the
/// end.
void chooseStream(StringRef Output);
/// Sends the captured stream, if one is wanted, and rejects the request.
[[noreturn]] void rejectWithStream(StringRef What, const Twine &Message);

/// Returns what was printed since the last call, with a note if it is cut.
std::string takePrinted();
/// Returns all that went to the standard output.
std::string wholeStream(const ProcessLink &Of);
/// Returns the last Limit bytes of a captured stream, but none before From.
std::string tailOf(int FD, size_t From, size_t Limit);

/// Returns the size of the captured standard error.
size_t errorsSoFar();
void dropErrorsAfter(size_t Size);
/// Returns all of the standard error that has not been taken, however long.
std::string takeAllErrors();
/// Returns whether Work writes to errs(), and discards what it writes.
bool printsErrors(function_ref<void()> Work);

} // namespace passlens

#endif
