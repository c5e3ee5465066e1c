// Checks that the analyses and loop forms that a legacy pass preserves still
// match the IR.

#ifndef PASSLENS_AUDIT_LEGACYANALYSISAUDITOR_H
#define PASSLENS_AUDIT_LEGACYANALYSISAUDITOR_H

#include "audit/FindingReporter.h"
#include "audit/RecomputedAnalyses.h"

namespace passlens {

class LegacyAnalysisAuditor {
public:
  LegacyAnalysisAuditor(const TargetLibraryInfoImpl &Library,
                        FindingReporter &Findings)
      : Library(Library), Findings(Findings) {}

  void runBegins(const PassRun &R);
  void runEnds(const PassRun &R, const ChangeSet &Own);

private:
  void auditAnalyses(const PassRun &R, const Change &C,
                     RecomputedAnalyses &Now);
  void auditLoopForms(const PassRun &R, const Change &C,
                      RecomputedAnalyses &Now);

  const TargetLibraryInfoImpl &Library;
  FindingReporter &Findings;
  /// The loop of the running loop pass was in loop-simplify form before it.
  bool WasSimplified = false;
  /// A pass has been blamed for breaking LCSSA form in these functions.
  SmallPtrSet<const Function *, 4> WithoutLcssa;
};

} // namespace passlens

#endif
