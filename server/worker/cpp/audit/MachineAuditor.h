// Finds the first machine pass whose result the machine verifier rejects.
//
// Code counts as invalid only where -verify-machineinstrs would verify it,
// since passes in between may leave it unfinished.

#ifndef PASSLENS_AUDIT_MACHINEAUDITOR_H
#define PASSLENS_AUDIT_MACHINEAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/VerificationShare.h"

namespace passlens {

/// Says who runs the machine verifier in a job.
enum class MachineVerification { Nobody, Audit, Pipeline };

class MachineAuditor {
public:
  MachineAuditor(Tracer &Trace, FindingReporter &Findings,
                 MachineVerification By, AuditShare Share);

  void runBegins(const PassRun &R);
  void runEnds(const PassRun &R, const ChangeSet &Own);

private:
  /// Describes a pass run that changed a function since it was last verified.
  struct UnverifiedChange {
    unsigned RunId;
    /// These are the verifier's errors after the run, if it was asked.
    std::optional<std::string> Errors;
  };

  void verify(const PassRun &R, Function &F);
  void pipelineVerifierFailed(StringRef Crash);
  void report(unsigned LastRun, Function &F, StringRef Errors);

  Tracer &Trace;
  FindingReporter &Findings;
  MachineVerification By;
  VerificationShare Share;
  DenseMap<const Function *, SmallVector<UnverifiedChange, 2>> Unverified;
  DenseMap<const Function *, uint64_t> LastVerifiedHash;
  /// The pipeline's verifier has accepted these once another pass run ends.
  SmallVector<Function *, 1> BeingVerified;
  std::optional<unsigned> LastMachineRun;
};

} // namespace passlens

#endif
