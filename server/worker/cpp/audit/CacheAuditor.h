// Holds each run under the new pass manager to what it claims to preserve, and
// each loop pass to the forms that loop passes must keep.

#ifndef PASSLENS_AUDIT_CACHEAUDITOR_H
#define PASSLENS_AUDIT_CACHEAUDITOR_H

#include "audit/Blame.h"
#include "audit/Fresh.h"
#include "audit/KeptByPrinter.h"

namespace passlens {

class CacheAuditor {
public:
  CacheAuditor(Tracer &Trace, Managers &Real, const Ledger &Lives,
               const TargetLibraryInfoImpl &Library, Blame &Findings)
      : Trace(Trace), Real(Real), Library(Library), Findings(Findings),
        OfPlugins(Trace.M, Real, Lives, Findings) {}

  void runBegins(const Run &R);
  void runEnds(const Run &R, const ChangeSet &Own);
  void handedLoopNest(const Run &R, const LoopNest &Nest);

private:
  /// One function after one run.
  struct Scene {
    const Run &R;
    /// Null if the function is untouched.
    const Change *C;
    Fresh Now;
    bool CFGMayDiffer;
  };

  void auditFunction(const Run &R, Function &F, const Change *C);
  void auditAroundLoops(Scene &S);
  void auditBeyondLoops(Scene &S, unsigned Culprit);
  void auditLoopResults(Scene &S, LoopInfo &LI);
  void auditClaim(Scene &S);
  void auditForms(Scene &S);
  void auditCallGraphs(const Run &R, const ChangeSet &Own);
  void auditPluginResults(const Run &R, const ChangeSet &Own);
  void auditPolly(const Run &R);

  /// Returns whether the result was found to fit.
  bool hold(unsigned Culprit, const Function *F, StringRef Analysis,
            const void *UnitKey, function_ref<MaybeMismatch()> Check);
  template <typename AnalysisT> auto *cached(Function &F) {
    return Real.FAM.getCachedResult<AnalysisT>(F);
  }

  Tracer &Trace;
  Managers &Real;
  const TargetLibraryInfoImpl &Library;
  Blame &Findings;
  PluginAnalysisAuditor OfPlugins;

  /// Within a run of a loop adaptor, from its first loop pass on.
  struct Forms {
    bool Lcssa = false;
    SmallPtrSet<const Loop *, 8> Unsimplified;
    /// The passes that changed the CFG, and the function before the first did.
    std::optional<unsigned> FirstRewirer, LastRewirer;
    Imprint BeforeRewiring;
    const LoopNest *StaleNest = nullptr;
  };
  std::optional<Forms> InLoops;
  /// For each function, the last pass that changed it since the call graphs
  /// were checked.
  MapVector<const Function *, unsigned> Rewriters;
};

} // namespace passlens

#endif
