// Names each instruction that a pass leaves without a debug location or branch
// weights, or with weights that contradict the old ones.
//
// Before each pass run, every instruction is given what it lacks, so that no
// pass is blamed for what the input or an earlier pass left out. That changes
// the module, and so this audit needs a job of its own.

#ifndef PASSLENS_AUDIT_DROPAUDITOR_H
#define PASSLENS_AUDIT_DROPAUDITOR_H

#include "audit/DropCounter.h"
#include "audit/VerifyBranchWeights.h"
#include "trace/Tracer.h"

namespace passlens {

class DropAuditor : public PassRunObserver {
public:
  /// The auditor looks either at weights or at locations.
  DropAuditor(Tracer &Trace, bool OfWeights);

private:
  void runBegins(PassRun &R, const ChangeSet &Unattributed) override;
  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void audit(const PassRun &R, const Change &C);
  void complete(Function &F);
  void complete(const ChangeSet &Changes);
  void report(const PassRun &R, const Problem &P);

  Tracer &Trace;
  bool OfWeights;
  DenseMap<const Function *, RecordedWeights> Weights;
  DenseMap<const PassInstance *, unsigned> Reported;
};

} // namespace passlens

#endif
