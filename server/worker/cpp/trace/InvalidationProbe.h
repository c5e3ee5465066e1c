// Finds out which analyses a PreservedAnalyses invalidates, cached or not.
//
// Computing more analyses on the user's IR would change what later passes do.
// So they are computed once on a tiny private module, where each result's
// invalidate() is called without acting on the answer.

#ifndef PASSLENS_TRACE_INVALIDATIONPROBE_H
#define PASSLENS_TRACE_INVALIDATIONPROBE_H

#include "compat/AnalysisManagers.h"
#include "passes/IRUnit.h"
#include "passes/PassEnv.h"

namespace passlens {

/// Says whether one analysis is preserved, or why it is not.
struct ProbeResult {
  enum { Preserved, NotPreserved, Dependency, WithProxy } Kind;
  /// This is the name that `require<...>` takes.
  StringRef Analysis;
  /// For Dependency, this is the invalidated analysis that it depends on.
  StringRef With;
};

class InvalidationProbe {
public:
  /// The first call fills the caches, which every fork then shares.
  static InvalidationProbe &get();
  /// Probes every analysis for a pass of level L that returned PA.
  std::vector<ProbeResult> probe(const PreservedAnalyses &PA, Level L);

private:
  /// Lists the results of one level.
  struct CachedResults {
    std::vector<std::pair<StringRef, AnalysisKey *>> Analyses;
    /// Proxies get preset answers, since their invalidate() has side effects.
    compat::InvalidationMap Unasked, AllPreserved;
  };

  InvalidationProbe();
  template <typename IRUnitT, typename... ExtraT>
  CachedResults list(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
                     StringSet<> &Listed);
  template <typename IRUnitT, typename... ExtraT>
  void fill(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
            std::remove_reference_t<ExtraT> &...Extra);
  template <typename IRUnitT, typename... ExtraT>
  void ask(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
           const CachedResults &R, const PreservedAnalyses &PA,
           bool ProxyInvalidated, std::vector<ProbeResult> &All);

  LLVMContext Context;
  std::unique_ptr<Module> M;
  PassEnv Own;
  Function *F;
  LoopInfo *LI;
  CachedResults OfFunctions, OfLoops, OfModules;
};

} // namespace passlens

#endif
