// Audits the analyses of plugins. Their results are opaque, so a kept result is
// compared with a fresh one by what the plugin's own printer says of each.

#ifndef PASSLENS_AUDIT_KEPTBYPRINTER_H
#define PASSLENS_AUDIT_KEPTBYPRINTER_H

#include "audit/Blame.h"
#include "audit/Printout.h"
#include "plugin/Inventory.h"

namespace passlens {

class PluginAnalysisAuditor {
public:
  PluginAnalysisAuditor(Module &M, Managers &Real, const Ledger &Lives,
                        Blame &Findings)
      : M(M), Real(Real), Lives(Lives), Findings(Findings) {}

  /// Checks the results that are cached for U, which the run Culprit changed. R
  /// is the run that has just ended.
  void audit(const Run &R, unsigned Culprit, const Unit &U);

private:
  enum class Result { Kept, Fresh, FreshAgain };

  /// Nothing if the printer did not come to its end.
  std::optional<Printout> print(const PluginAnalysis &A, const Run &R,
                                const Unit &U, Result Which);
  void runPrinter(const PluginAnalysis &A, Function *F);
  void forgetResults(const Unit &U);
  MaybeMismatch compare(const PluginAnalysis &A, const Run &R, unsigned Culprit,
                        const Unit &U);

  Module &M;
  Managers &Real;
  const Ledger &Lives;
  Blame &Findings;
};

} // namespace passlens

#endif
