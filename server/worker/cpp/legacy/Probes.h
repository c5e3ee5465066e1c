// Puts a probe before and after each pass of a legacy pass manager, which has
// no instrumentation callbacks.
//
// The probes are inserted once LLVM has scheduled the passes. They therefore
// cannot split a manager, and they also surround the passes that LLVM added.

#ifndef PASSLENS_LEGACY_PROBES_H
#define PASSLENS_LEGACY_PROBES_H

#include "compat/LegacyPassManagers.h"
#include "passes/IRUnit.h"

namespace passlens {

/// Describes the place of one probe.
struct ProbeSite {
  PMDataManager *Manager;
  /// This counts the managers around Manager.
  unsigned Depth;
  /// Previous is null before the first pass, and Next after the last.
  Pass *Previous, *Next;
  /// Previous was the last user of these. They are freed after the probe.
  SmallVector<Pass *> LastUses = {};
};

class ProbeListener {
public:
  virtual ~ProbeListener() = default;
  /// Site lives as long as its manager.
  virtual void reached(const ProbeSite &Site, const IRUnit &U) = 0;
  /// The doInitialization or doFinalization of P runs next. P may be null.
  virtual void preparesOrFinishes(Pass *P) = 0;
};

/// Returns Manager's passes, without its probes.
SmallVector<Pass *> scheduledPasses(PMDataManager &Manager);
/// Calls Visit for each scheduled pass in order, a manager before its passes.
void insertProbes(legacy::PassManager &PM, ProbeListener &Listener,
                  function_ref<void(Pass &, PMDataManager &)> Visit);

const AnalysisUsage &usageOf(Pass &P);
bool preserves(const AnalysisUsage &Usage, AnalysisID Analysis);
/// Returns whether the pass that has just run in Manager returned true. That
/// cannot be seen of a pass that preserves all analyses.
bool hasReportedChange(PMDataManager &Manager);

} // namespace passlens

#endif
