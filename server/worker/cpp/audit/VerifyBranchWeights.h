// Finds branch weights that contradict those from before a pass run.
//
// A pass may estimate weights anew, so only two things count: weights that went
// to the wrong successor, and a likely case of a switch that became impossible.

#ifndef PASSLENS_AUDIT_VERIFYBRANCHWEIGHTS_H
#define PASSLENS_AUDIT_VERIFYBRANCHWEIGHTS_H

#include "audit/Problem.h"

namespace passlens {

/// Describes a branch, a switch or a select that has weights.
struct WeightedChoice {
  WeakVH Self, Condition;
  /// Each weight is for one of these. They are the successors of a branch, the
  /// operands of a select, or the case values of a switch, with null for its
  /// default.
  SmallVector<const Value *, 2> Outcomes;
  SmallVector<uint32_t, 2> Weights;
};
using RecordedWeights = std::vector<WeightedChoice>;

RecordedWeights recordWeights(Function &F);
std::vector<Problem> findWrongWeights(const RecordedWeights &Before,
                                      Function &F);

} // namespace passlens

#endif
