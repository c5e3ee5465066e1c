// Tells whether a CFG analysis of a function would have outlived a run, had one
// been cached. The claim alone does not: a pass may claim them all, and itself
// invalidate those of the functions that it changes.
//
// The canary sits in the real analysis manager. It is put there without a word
// to instrumentation and is never dropped, so no pass and no log can tell.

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
