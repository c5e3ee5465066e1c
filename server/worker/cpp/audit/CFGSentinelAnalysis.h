// Detects whether a function's CFG analyses would have survived a pass run,
// even if none is cached. PreservedAnalyses alone does not tell: a pass may
// preserve them all and itself invalidate those of the functions it changes.
//
// The sentinel is cached in the real analysis manager, without notifying the
// instrumentation. It is never invalidated, so no pass or log notices it.

#ifndef PASSLENS_AUDIT_CFGSENTINELANALYSIS_H
#define PASSLENS_AUDIT_CFGSENTINELANALYSIS_H

#include "compat/AnalysisManagers.h"

namespace passlens {

struct CFGSentinelAnalysis : AnalysisInfoMixin<CFGSentinelAnalysis> {
  static inline AnalysisKey Key;

  struct Result {
    bool Alive = true;
    bool invalidate(Function &, const PreservedAnalyses &PA,
                    FunctionAnalysisManager::Invalidator &) {
      Alive &= PA.getChecker<CFGSentinelAnalysis>().preservedSet<CFGAnalyses>();
      return false;
    }
  };
  Result run(Function &, FunctionAnalysisManager &) { return {}; }

  static void arm(FunctionAnalysisManager &FAM, Function &F) {
    FAM.registerPass([] { return CFGSentinelAnalysis(); });
    if (Result *Known = FAM.getCachedResult<CFGSentinelAnalysis>(F)) {
      Known->Alive = true;
      return;
    }
    compat::AnalysisCache(FAM).computeUnobserved(&Key, F);
  }

  static bool survived(FunctionAnalysisManager &FAM, Function &F) {
    Result *Known = FAM.getCachedResult<CFGSentinelAnalysis>(F);
    return Known && Known->Alive;
  }
};

} // namespace passlens

#endif
