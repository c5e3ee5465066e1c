// Keeps what LLVM and its passes print away from the protocol.

#ifndef PASSLENS_PROCESS_OUTPUTCAPTURE_H
#define PASSLENS_PROCESS_OUTPUTCAPTURE_H

#include "process/CrashContext.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace passlens {

/// Points the standard output and error at this process's Link.
void startCapture();
/// Output is the protocol's. If it names a stream, that is sent at the end.
void chooseStream(StringRef Output);
/// Ends as opt does, once its words for that are printed: sends the stream, if
/// one is wanted, and the rejection.
[[noreturn]] void rejectWithStream(StringRef What, const Twine &Message);

/// What was printed since the last call. Long text is cut, and says so.
std::string takePrinted();
/// All that went to the standard output.
std::string wholeStream(const ProcessLink &Of);
/// Up to Limit bytes from the end of a captured stream, and none before From.
std::string tailOf(int FD, size_t From, size_t Limit);

/// Returns the size of the captured standard error.
size_t errorsSoFar();
void dropErrorsAfter(size_t Size);
/// Returns all of the standard error that has not been taken, however long.
std::string takeAllErrors();
/// Whether Work writes to errs(). What it writes is dropped.
bool printsErrors(function_ref<void()> Work);

} // namespace passlens

#endif
