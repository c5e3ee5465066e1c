// Audits the analyses of plugins. Their results are opaque, so a kept result is
// compared with a fresh one by what the plugin's own printer says of each.

#ifndef PASSLENS_AUDIT_PLUGINANALYSISAUDITOR_H
#define PASSLENS_AUDIT_PLUGINANALYSISAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/PrinterOutput.h"
#include "passes/PluginRegistry.h"

namespace passlens {

class PluginAnalysisAuditor {
public:
  PluginAnalysisAuditor(Module &M, PassEnvironment &Env,
                        const AnalysisCacheTracker &CacheTracker,
                        FindingReporter &Findings)
      : M(M), Env(Env), CacheTracker(CacheTracker), Findings(Findings) {}

  /// Checks the results that are cached for U, which the run Culprit changed. R
  /// is the run that has just ended.
  void audit(const PassRun &R, unsigned Culprit, const IRUnit &U);

private:
  enum class Result { Cached, Recomputed, RecomputedAgain };

  /// Nothing if the printer did not come to its end.
  std::optional<PrinterOutput> print(const PluginAnalysis &A, const PassRun &R,
                                     const IRUnit &U, Result Which);
  void runPrinter(const PluginAnalysis &A, Function *F);
  void forgetResults(const IRUnit &U);
  MaybeMismatch compare(const PluginAnalysis &A, const PassRun &R,
                        unsigned Culprit, const IRUnit &U);

  Module &M;
  PassEnvironment &Env;
  const AnalysisCacheTracker &CacheTracker;
  FindingReporter &Findings;
};

} // namespace passlens

#endif
