// Holds each run under the new pass manager to what it claims to preserve, and
// each loop pass to the forms that loop passes must keep.

#ifndef PASSLENS_AUDIT_ANALYSISAUDITOR_H
#define PASSLENS_AUDIT_ANALYSISAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/PluginAnalysisAuditor.h"
#include "audit/RecomputedAnalyses.h"

namespace passlens {

class AnalysisAuditor {
public:
  /// Verifies the analyses that a higher layer knows, such as Polly's.
  using ExtraAudit = void (*)(AnalysisAuditor &, const PassRun &);

  AnalysisAuditor(Tracer &Trace, PassEnvironment &Env,
                  const AnalysisCacheTracker &CacheTracker,
                  const TargetLibraryInfoImpl &Library,
                  FindingReporter &Findings, ExtraAudit AuditMore)
      : Env(Env), Library(Library), Findings(Findings), Trace(Trace),
        AuditMore(AuditMore),
        PluginAuditor(Trace.M, Env, CacheTracker, Findings) {}

  void runBegins(const PassRun &R);
  void runEnds(const PassRun &R, const ChangeSet &Own);
  void loopNestPassed(const PassRun &R, const LoopNest &Nest);

  /// Returns whether the result was found to fit.
  bool verifyResult(unsigned Culprit, const Function *F, StringRef Analysis,
                    const void *UnitKey, function_ref<MaybeMismatch()> Check);

  PassEnvironment &Env;
  const TargetLibraryInfoImpl &Library;
  FindingReporter &Findings;

private:
  /// One function after one run.
  struct FunctionAudit {
    const PassRun &R;
    /// Null if the function is untouched.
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
  ExtraAudit AuditMore;
  PluginAnalysisAuditor PluginAuditor;

  /// Within a run of a loop adaptor, from its first loop pass on.
  struct LoopAdaptorState {
    bool Lcssa = false;
    SmallPtrSet<const Loop *, 8> Unsimplified;
    /// The passes that changed the CFG, and the function before the first did.
    std::optional<unsigned> FirstCFGChanger, LastCFGChanger;
    IRFingerprint BeforeCFGChange;
    const LoopNest *StaleNest = nullptr;
  };
  std::optional<LoopAdaptorState> InLoops;
  /// For each function, the last pass that changed it since the call graphs
  /// were checked.
  MapVector<const Function *, unsigned> LastChangers;
};

} // namespace passlens

#endif
