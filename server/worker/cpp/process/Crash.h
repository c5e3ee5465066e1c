// Dying: the limits that end a process, what it notes as it goes, and the
// report that its parent makes of it.

#ifndef PASSLENS_PROCESS_CRASH_H
#define PASSLENS_PROCESS_CRASH_H

#include "process/CrashContext.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstdint>
#include <optional>
#include <string>

namespace passlens {

/// Catches signals, fatal errors and failed allocations. Children inherit it.
void installCrashHandlers();
void limitMemory(uint64_t AddedMiB);

uint64_t nanosNow();
/// Gives each pass run this long, and the job a hundred times that.
void setTimeout(uint64_t Millis);
/// A pass starts or ends at the time Now, so the next stretch gets its full
/// time.
void renewDeadline(uint64_t Now);
/// Until it is renewed.
void suspendDeadline();

/// Runs code that may crash, such as a check of what a faulty pass left behind.
/// If it does, returns the signal, failed assertion or fatal error. What it
/// printed is then dropped, and what it allocated is leaked.
std::optional<std::string> catchCrash(function_ref<void()> Work);
inline bool runsWithoutCrash(function_ref<void()> Work) {
  return !catchCrash(Work);
}

/// In the parent: sends what the child could not. Status is from waitpid.
void reportTermination(const ProcessLink &Child, int Status);

} // namespace passlens

#endif
