// Counts the debug locations and branch weights that each pass run drops.

#ifndef PASSLENS_AUDIT_DROPCOUNTER_H
#define PASSLENS_AUDIT_DROPCOUNTER_H

#include "trace/PassRun.h"

namespace passlens {

/// The instructions that one change to a function left without something.
struct Drops {
  /// These had it before the change.
  SmallVector<Instruction *> Old;
  SmallVector<Instruction *> New;

  size_t size() const { return Old.size() + New.size(); }
};

/// A phi needs no location, and nor does a function without a subprogram.
Drops droppedLocations(const Change &C);
/// A new instruction counts only if the change removed one that had weights.
Drops droppedWeights(const Change &C);

class DropCounter : public PassRunObserver {
  void runEnds(PassRun &R, const ChangeSet &Own) override;
};

} // namespace passlens

#endif
