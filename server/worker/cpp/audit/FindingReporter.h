// Sends findings, and remembers the damage, so that a pass which only suffers
// from an earlier one is not blamed as well.

#ifndef PASSLENS_AUDIT_FINDINGREPORTER_H
#define PASSLENS_AUDIT_FINDINGREPORTER_H

#include "audit/Problem.h"
#include "trace/AnalysisCacheTracker.h"
#include "trace/Replay.h"
#include "llvm/ADT/StringSet.h"

namespace passlens {

/// Something that is wrong with a function, or with the module if F is null.
struct KnownFault {
  enum { InvalidIR, StaleResult } Kind;
  const Function *F;
  /// The finding that it goes back to. None if no pass was seen to do it.
  std::optional<unsigned> Finding;
  /// For a stale result. It matters for as long as this one is cached.
  StringRef Analysis = "";
  const void *UnitKey = nullptr;
  uint64_t Serial = 0;
};

class FindingReporter {
public:
  /// Lives is null under the legacy manager.
  FindingReporter(Tracer &Trace, const AnalysisCacheTracker *CacheTracker,
                  const SnapshotObserver &Replay)
      : Trace(Trace), CacheTracker(CacheTracker), Replay(Replay) {}

  /// Returns the number of the first finding.
  std::optional<unsigned> report(unsigned RunId, ArrayRef<Problem> Problems);

  /// Without a run, or where earlier damage explains it, nothing is reported.
  void reportInvalid(std::optional<unsigned> RunId, const Function *F,
                     ArrayRef<Problem> Problems);
  void reportStale(unsigned RunId, const Function *F, StringRef Analysis,
                   const void *UnitKey, Mismatch M);
  /// Says that a check could not be made. That is no evidence about the
  /// analysis, so no pass is blamed. Obstacle is the protocol's AuditObstacle.
  void auditFailed(unsigned RunId, StringRef Analysis, StringRef Reason,
                   StringRef Obstacle = "crash");
  void markValid(const Function *F);

  bool isInvalid(const Function *F) const;
  bool isStale(StringRef Analysis, const void *UnitKey) const;
  /// Whether the innermost run was given invalid IR, or a stale result of the
  /// kind that transformations rely on.
  bool hasInheritedFault() const {
    return !InheritedFaults.empty() && InheritedFaults.back();
  }

  void runBegins(const PassRun &R);
  void runEnds();
  /// Tells the black box whose fault a death would now be. Null is the end of
  /// the pipeline.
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
  /// For each open run, the damage that it began with.
  SmallVector<std::optional<KnownFault>, 8> InheritedFaults;
  unsigned Findings = 0;
  StringMap<unsigned> FindingsOfKind;
  StringSet<> FailedAudits;
};

} // namespace passlens

#endif
