// Checks after each pass run that the IR is valid and that the pass reported
// its changes. Other auditors check the cached analyses and the machine code.

#ifndef PASSLENS_AUDIT_AUDITOR_H
#define PASSLENS_AUDIT_AUDITOR_H

#include "audit/AnalysisAuditor.h"
#include "audit/LegacyAnalysisAuditor.h"
#include "audit/MachineAuditor.h"
#include "audit/VerifyIR.h"

namespace passlens {

class Auditor : public PassRunObserver {
public:
  /// Env and CacheTracker are null under the legacy pass manager.
  Auditor(Tracer &Trace, const TargetLibraryInfoImpl &Library, PassEnv *Env,
          const AnalysisCacheTracker *CacheTracker,
          const SnapshotObserver &Replay, bool InputMayBeInvalid,
          MachineVerification VerifiesMachineCode, AuditShare Share,
          AnalysisAuditor::ExtraAudit AuditMore);

private:
  void runBegins(PassRun &R, const ChangeSet &Unattributed) override;
  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void loopNestPassed(PassRun &R, const LoopNest &Nest) override;

  void verify(std::optional<unsigned> RunId, Function &F);
  void verify(std::optional<unsigned> RunId, const Change &C);
  void verifyRest(const PassRun &R, const ChangeSet &Own);
  void checkUnreportedChange(const PassRun &R, const ChangeSet &Own);
  bool isAudited(const PassRun &R) const;

  Tracer &Trace;
  const SnapshotObserver &Replay;
  FindingReporter Findings;
  IncrementalVerifier Verifier;
  /// The running loop adaptor's function had only its changed blocks verified.
  Function *VerifiedInPart = nullptr;
  std::optional<AnalysisAuditor> Caches;
  std::optional<LegacyAnalysisAuditor> LegacyCaches;
  std::optional<MachineAuditor> Machine;
};

} // namespace passlens

#endif
