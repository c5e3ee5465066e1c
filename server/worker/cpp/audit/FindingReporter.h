// Sends findings and remembers their faults, so that a pass that only inherits
// a fault from an earlier pass is not blamed too.

#ifndef PASSLENS_AUDIT_FINDINGREPORTER_H
#define PASSLENS_AUDIT_FINDINGREPORTER_H

#include "audit/Problem.h"
#include "trace/AnalysisCacheTracker.h"
#include "trace/Replay.h"

namespace passlens {

/// A fault in the function F, or in the module if F is null.
struct KnownFault {
  enum { InvalidIR, StaleResult } Kind;
  const Function *F;
  /// This is empty if no pass was seen to cause the fault.
  std::optional<unsigned> Finding;
  /// These identify a stale result, which is a fault while it stays cached.
  StringRef Analysis = "";
  const void *UnitKey = nullptr;
  uint64_t Serial = 0;
};

class FindingReporter {
public:
  /// CacheTracker is null under the legacy pass manager.
  FindingReporter(Tracer &Trace, const AnalysisCacheTracker *CacheTracker,
                  const SnapshotObserver &Replay)
      : Trace(Trace), CacheTracker(CacheTracker), Replay(Replay) {}

  /// Returns the number of the first finding.
  std::optional<unsigned> report(unsigned RunId, ArrayRef<Problem> Problems);

  /// Reports nothing without RunId, or if an inherited fault explains it.
  void reportInvalid(std::optional<unsigned> RunId, const Function *F,
                     ArrayRef<Problem> Problems);
  /// Reports the mismatch that Check finds, and returns whether there is none.
  bool verifyResult(unsigned Culprit, const Function *F, StringRef Analysis,
                    const void *UnitKey, function_ref<MaybeMismatch()> Check);
  /// Does the same for a result that describes all of F, and is checked at most
  /// once after a pass run. The fork that runs ahead may have checked it.
  bool verifyResult(unsigned Culprit, const Function &F, StringRef Analysis,
                    function_ref<MaybeMismatch()> Check);
  void reportStale(unsigned RunId, const Function *F, StringRef Analysis,
                   const void *UnitKey, Mismatch M);
  /// Reports that a check could not be made, which blames no pass. Failure is
  /// the protocol's AuditFailureKind.
  void auditFailed(unsigned RunId, StringRef Analysis, StringRef Reason,
                   StringRef Failure = "crash");
  void markValid(const Function *F);
  /// Under the legacy pass manager, a stale result is a fault until this call.
  void markInvalidated(StringRef Analysis, const Function *F);

  bool isInvalid(const Function *F) const;
  bool isStale(StringRef Analysis, const void *UnitKey) const;
  /// Returns whether the innermost pass run started with invalid IR, or with a
  /// stale result that transformations rely on.
  bool hasInheritedFault() const {
    return !InheritedFaults.empty() && InheritedFaults.back();
  }

  void runBegins(const PassRun &R);
  void runEnds();
  /// Records which finding would explain a crash in R, or after the pipeline.
  void updateCrashContext(const PassRun *R) const;
  /// LLVM is about to stop because of this finding.
  std::optional<unsigned> FatalFinding;

private:
  bool stillHolds(const KnownFault &D) const;
  const KnownFault *affecting(const PassRun &R, bool MisleadingOnly) const;

  Tracer &Trace;
  const AnalysisCacheTracker *CacheTracker;
  const SnapshotObserver &Replay;
  std::vector<KnownFault> Faults;
  /// Holds the fault that each open pass run started with.
  SmallVector<std::optional<KnownFault>, 8> InheritedFaults;
  unsigned Findings = 0;
  StringMap<unsigned> FindingsOfKind;
  StringSet<> FailedAudits;
};

} // namespace passlens

#endif
