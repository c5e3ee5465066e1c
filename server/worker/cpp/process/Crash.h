// Enforces the time and memory limits, and records and reports crashes.

#ifndef PASSLENS_PROCESS_CRASH_H
#define PASSLENS_PROCESS_CRASH_H

#include "process/CrashContext.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace passlens {

/// Catches signals, fatal errors and failed allocations, also in later forks.
void installCrashHandlers();
/// Calls Listener if a verifier of the pipeline is about to end the process. It
/// gets the signal or the failed assertion, or nothing for a fatal error. This
/// replaces the previous listener.
void listenToVerifierFailure(std::function<void(StringRef)> Listener);
void limitMemory(uint64_t AddedMiB);

uint64_t nanosNow();
/// Gives each pass run this long, and the job a hundred times that.
void setTimeout(uint64_t Millis);
/// Restarts the timeout, because a pass starts or ends at the time Now.
void renewDeadline(uint64_t Now);
/// Stops the timeout until renewDeadline is called.
void suspendDeadline();

constexpr StringLiteral OutOfMemory = "out of memory";

/// Runs code that may crash, such as a check of what a faulty pass left behind.
/// If it does, returns the signal, failed assertion or fatal error. What it
/// printed is then dropped, once ReadPrinted has run. What it allocated is
/// leaked.
std::optional<std::string> catchCrash(function_ref<void()> Work,
                                      function_ref<void()> ReadPrinted = {});
inline bool runSafely(function_ref<void()> Work) { return !catchCrash(Work); }

/// Reports, from the parent, how a child ended. Status is from waitpid.
void reportTermination(const ProcessLink &Child, int Status);

} // namespace passlens

#endif
