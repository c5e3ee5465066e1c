// Tells whether a CFG analysis of a function would have outlived a run, had one
// been cached. The claim alone does not: a pass may claim them all, and itself
// invalidate those of the functions that it changes.
//
// The canary sits in the real analysis manager. It is put there without a word
// to instrumentation and is never dropped, so no pass and no log can tell.

#ifndef PASSLENS_AUDIT_CANARY_H
#define PASSLENS_AUDIT_CANARY_H

#include "compat/AnalysisManagers.h"

namespace passlens {

struct Canary : AnalysisInfoMixin<Canary> {
  static inline AnalysisKey Key;

  struct Result {
    bool Alive = true;
    bool invalidate(Function &, const PreservedAnalyses &PA,
                    FunctionAnalysisManager::Invalidator &) {
      Alive &= PA.getChecker<Canary>().preservedSet<CFGAnalyses>();
      return false;
    }
  };
  Result run(Function &, FunctionAnalysisManager &) { return {}; }

  static void plant(FunctionAnalysisManager &FAM, Function &F) {
    FAM.registerPass([] { return Canary(); });
    if (Result *Known = FAM.getCachedResult<Canary>(F)) {
      Known->Alive = true;
      return;
    }
    compat::AnalysisCache(FAM).computeUnobserved(&Key, F);
  }

  static bool survived(FunctionAnalysisManager &FAM, Function &F) {
    Result *Known = FAM.getCachedResult<Canary>(F);
    return Known && Known->Alive;
  }
};

} // namespace passlens

#endif
