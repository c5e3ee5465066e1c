// Verifies the analyses of plugins. Their results are opaque, so the plugin's
// own printer is run on the cached and on a recomputed result.

#ifndef PASSLENS_AUDIT_PLUGINANALYSISAUDITOR_H
#define PASSLENS_AUDIT_PLUGINANALYSISAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/PrinterOutput.h"
#include "passes/PluginRegistry.h"

namespace passlens {

class PluginAnalysisAuditor {
public:
  PluginAnalysisAuditor(Module &M, PassEnv &Env,
                        const AnalysisCacheTracker &CacheTracker,
                        FindingReporter &Findings)
      : M(M), Env(Env), CacheTracker(CacheTracker), Findings(Findings) {}

  /// Verifies the results that are cached for U, which the pass run Culprit
  /// changed. R is the pass run that has just ended.
  void audit(const PassRun &R, unsigned Culprit, const IRUnit &U);

private:
  enum class Result { Cached, Recomputed, RecomputedAgain };

  /// Returns nothing if the printer crashed or timed out.
  std::optional<PrinterOutput> print(const PluginAnalysis &A, const PassRun &R,
                                     const IRUnit &U, Result Which);
  void runPrinter(const PluginAnalysis &A, Function *F);
  void forgetResults(const IRUnit &U);
  MaybeMismatch compare(const PluginAnalysis &A, const PassRun &R,
                        unsigned Culprit, const IRUnit &U);

  Module &M;
  PassEnv &Env;
  const AnalysisCacheTracker &CacheTracker;
  FindingReporter &Findings;
};

} // namespace passlens

#endif
