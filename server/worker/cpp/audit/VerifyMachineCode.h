// Runs the machine verifier, and turns its messages into problems.

#ifndef PASSLENS_AUDIT_VERIFYMACHINECODE_H
#define PASSLENS_AUDIT_VERIFYMACHINECODE_H

#include "audit/Problem.h"
#include "trace/MachineCodeTracker.h"

namespace passlens {

/// Returns the machine verifier's errors, or nothing if it runs out of
/// memory. It also checks the analyses that are available to P, unless that is
/// null. MF is the same afterwards.
std::optional<std::string> runMachineVerifier(MachineFunction &MF, Pass *P);

/// Returns the errors that the machine verifier has printed to the standard
/// error, since that had this size.
std::string machineErrorsSince(size_t Size);
/// Returns an error in the verifier's format, for when it crashes before it has
/// printed one. Crash is the signal or the failed assertion.
std::string machineErrorForCrash(StringRef Crash);
/// Returns the name of the function that the errors are about.
StringRef functionOfMachineErrors(StringRef Errors);
/// Tracker is null if no pass has run on MF.
std::vector<Problem> explainMachineErrors(StringRef Errors,
                                          const MachineFunction &MF,
                                          const MachineCodeTracker *Tracker);

} // namespace passlens

#endif
