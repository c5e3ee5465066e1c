// Asks every analysis whether it would outlive a pass, cached or not.
//
// Computing more analyses on the user's IR would change what later passes do.
// So they are computed once on a tiny module of our own, and each result's
// invalidate() is then asked without being obeyed.

#ifndef PASSLENS_TRACE_INVALIDATIONPROBE_H
#define PASSLENS_TRACE_INVALIDATIONPROBE_H

#include "compat/AnalysisManagers.h"
#include "passes/IRUnit.h"
#include "passes/PassEnvironment.h"
#include "llvm/ADT/StringSet.h"

namespace passlens {

/// What becomes of one analysis.
struct ProbeResult {
  enum { Preserved, NotPreserved, Dependency, WithProxy } Kind;
  /// As in `require<…>`.
  StringRef Analysis;
  /// The analysis that it is lost with.
  StringRef With;
};

class InvalidationProbe {
public:
  /// The first call fills the caches, which every fork then shares.
  static InvalidationProbe &get();
  /// For a pass of level L that returned PA.
  std::vector<ProbeResult> probe(const PreservedAnalyses &PA, Level L);

private:
  /// The results of one level.
  struct CachedResults {
    std::vector<std::pair<StringRef, AnalysisKey *>> Analyses;
    /// A proxy that is asked acts on its answer, so none is.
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
  PassEnvironment Own;
  Function *F;
  LoopInfo *LI;
  CachedResults OfFunctions, OfLoops, OfModules;
};

} // namespace passlens

#endif
