// Checks that the analyses that a pass preserves still match the IR, and that
// loop passes keep LCSSA and loop-simplify form. It needs the new pass manager.

#ifndef PASSLENS_AUDIT_ANALYSISAUDITOR_H
#define PASSLENS_AUDIT_ANALYSISAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/PluginAnalysisAuditor.h"
#include "audit/VerifyMemorySSA.h"

namespace passlens {

class AnalysisAuditor {
public:
  /// Verifies the analyses that a higher layer knows, such as Polly's.
  using ExtraAudit = void (*)(AnalysisAuditor &, const PassRun &);

  AnalysisAuditor(Tracer &Trace, PassEnv &Env,
                  const AnalysisCacheTracker &CacheTracker,
                  const TargetLibraryInfoImpl &Library,
                  FindingReporter &Findings, ExtraAudit AuditMore)
      : Env(Env), Library(Library), Findings(Findings), Trace(Trace),
        CacheTracker(CacheTracker), AuditMore(AuditMore),
        PluginAuditor(Trace.M, Env, CacheTracker, Findings) {}

  void runBegins(const PassRun &R);
  void runEnds(const PassRun &R, const ChangeSet &Own);
  void loopNestPassed(const PassRun &R, const LoopNest &Nest);

  PassEnv &Env;
  const TargetLibraryInfoImpl &Library;
  FindingReporter &Findings;

private:
  /// The state that the checks of one function share after one pass run.
  struct FunctionAudit {
    const PassRun &R;
    /// C is null if the function did not change.
    const Change *C;
    RecomputedAnalyses Now;
    bool CFGMayDiffer;
  };

  void auditFunction(const PassRun &R, Function &F, const Change *C);
  void auditLoopStandardAnalyses(FunctionAudit &S);
  void auditOtherAnalyses(FunctionAudit &S, unsigned Culprit);
  void auditLoopResults(FunctionAudit &S, LoopInfo &LI);
  void auditPreservedCFG(FunctionAudit &S);
  void auditLoopForms(FunctionAudit &S);
  void auditCallGraphs(const PassRun &R, const ChangeSet &Own);
  void auditPluginResults(const PassRun &R, const ChangeSet &Own);

  template <typename AnalysisT> auto *cached(Function &F) {
    return Env.FAM.getCachedResult<AnalysisT>(F);
  }

  Tracer &Trace;
  const AnalysisCacheTracker &CacheTracker;
  ExtraAudit AuditMore;
  PluginAnalysisAuditor PluginAuditor;
  IncrementalMemorySSAVerifier MemoryVerifier;

  /// This state lasts from a loop adaptor's first loop pass to its end.
  struct LoopAdaptorState {
    bool Lcssa = false;
    SmallPtrSet<const Loop *, 8> Unsimplified;
    std::optional<unsigned> FirstCFGChanger, LastCFGChanger;
    IRFingerprint BeforeCFGChange;
    const LoopNest *StaleNest = nullptr;
  };
  std::optional<LoopAdaptorState> InLoops;
  /// Holds each function's last change since the call graphs were verified.
  MapVector<const Function *, unsigned> LastChangers;
};

} // namespace passlens

#endif
