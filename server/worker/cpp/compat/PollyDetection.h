// What Polly's detection and its reasons for rejecting a region keep private.

#ifndef PASSLENS_COMPAT_POLLYDETECTION_H
#define PASSLENS_COMPAT_POLLYDETECTION_H

#include "compat/LLVM.h"
#include "polly/ScopInfo.h"

namespace passlens::compat {

/// The results that a detection was made with.
struct DetectionInputs {
  const DominatorTree &DT;
  ScalarEvolution &SE;
  AAResults &AA;
  OptimizationRemarkEmitter &Remarks;
};
DetectionInputs inputsOf(const polly::ScopDetection &SD);
/// Returns whether the detection passed over the whole function.
bool examinedNoRegion(const polly::ScopDetection &SD);
/// Makes the models fit the IR again, as Polly does after generating code.
void refreshModels(polly::ScopInfo &Models);

/// Returns null if the reason is about a region as a whole.
const Value *offendingValue(const polly::RejectReason &Why);
/// Returns the base pointers that the reason is about.
std::vector<const Value *> arraysOf(const polly::RejectReason &Why);

} // namespace passlens::compat

#endif
