// Asks every analysis whether it would outlive a pass, cached or not.
//
// Computing more analyses on the user's IR would change what later passes do.
// So they are computed once on a tiny module of our own, and each result's
// invalidate() is then asked without being obeyed.

#ifndef PASSLENS_TRACE_PROBE_H
#define PASSLENS_TRACE_PROBE_H

#include "compat/AnalysisManagers.h"
#include "opt/Managers.h"
#include "trace/Unit.h"
#include "llvm/ADT/StringSet.h"

namespace passlens {

/// What becomes of one analysis.
struct Judgement {
  enum { Kept, NotClaimed, Dependency, WithProxy } Fate;
  /// As in `require<…>`.
  StringRef Analysis;
  /// The analysis that it is lost with.
  StringRef With;
};

class Probe {
public:
  /// The first call fills the caches, which every fork then shares.
  static Probe &get();
  /// For a pass of level L that returned PA.
  std::vector<Judgement> judge(const PreservedAnalyses &PA, Level L);

private:
  /// The results of one level.
  struct Roster {
    std::vector<std::pair<StringRef, AnalysisKey *>> Analyses;
    /// A proxy that is asked acts on its answer, so none is.
    compat::Decisions Unasked, AllKept;
  };

  Probe();
  template <typename IRUnitT, typename... ExtraT>
  Roster list(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
              StringSet<> &Listed);
  template <typename IRUnitT, typename... ExtraT>
  void fill(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
            std::remove_reference_t<ExtraT> &...Extra);
  template <typename IRUnitT, typename... ExtraT>
  void ask(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
           const Roster &R, const PreservedAnalyses &PA, bool ProxyLost,
           std::vector<Judgement> &All);

  Session S;
  std::optional<Managers> Own;
  Function *F;
  LoopInfo *LI;
  Roster OfFunctions, OfLoops, OfModules;
};

} // namespace passlens

#endif
