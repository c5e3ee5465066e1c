// Turns the probes in a legacy pass manager into pass runs.

#ifndef PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H
#define PASSLENS_LEGACY_LEGACYINSTRUMENTATION_H

#include "legacy/LegacyCacheTracker.h"
#include "legacy/Probes.h"
#include "process/PassStack.h"

namespace passlens {

/// Returns the name of P as a flag or as -stop-after spells it. A pass that is
/// not registered goes by its description.
std::string legacyNameOf(Pass &P);

class LegacyInstrumentation : ProbeListener {
public:
  /// Declares a pass that the driver adds, unlike those the manager schedules.
  void expect(const Pass &P, unsigned Element, Role R);
  /// P must have been declared, and may have been deleted since.
  CodeGenTraits &traitsOf(const Pass *P) { return Expected[P].second.CodeGen; }

  /// Runs the passes. Without a tracer, they are only recorded for crash
  /// reports. A later run of PM is not observed.
  void run(legacy::PassManager &PM, Module &M, Tracer *Trace);

private:
  struct Frame {
    const ProbeSite *Site;
    const PassTag *T;
    bool IsOnStack;
  };

  void reached(const ProbeSite &Site, const IRUnit &U) override;
  void preparesOrFinishes(Pass *P) override;
  void begin(const ProbeSite &Site, const IRUnit &U);
  void endInnermost(bool UnitDeleted);
  void tag(Pass &P, PMDataManager &Manager);
  std::optional<PassTag> expected(const Pass &P) const;
  std::optional<PassTag> firstExpected(ArrayRef<Pass *> Passes) const;

  Tracer *Trace = nullptr;
  std::optional<LegacyCacheTracker> Cache;
  PassStack Stack;
  bool IsRunning = false, IsOutsideRun = false, HasBegun = false;
  /// A change made in doInitialization counts for the pass's first run.
  std::optional<int> EarlyGrowth;
  SmallVector<Frame> Frames;
  DenseMap<const Pass *, std::pair<AnalysisID, PassTag>> Expected;
  std::unordered_map<const Pass *, PassTag> Tags;
  DenseMap<const Pass *, const PassInstance *> Instances;
};

} // namespace passlens

#endif
