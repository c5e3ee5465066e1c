// Reads the private members of Polly's ScopDetection and RejectReasons.

#ifndef PASSLENS_COMPAT_POLLYDETECTION_H
#define PASSLENS_COMPAT_POLLYDETECTION_H

#include "compat/LLVM.h"
#include "polly/ScopInfo.h"

namespace passlens::compat {

/// The analysis results that a ScopDetection was built from.
struct DetectionInputs {
  const DominatorTree &DT;
  ScalarEvolution &SE;
  AAResults &AA;
  OptimizationRemarkEmitter &Remarks;
};
DetectionInputs inputsOf(const polly::ScopDetection &SD);
/// Returns whether the detection skipped the whole function.
bool examinedNoRegion(const polly::ScopDetection &SD);
/// Updates the models for the current IR, as Polly does after code generation.
void refreshModels(polly::ScopInfo &Models);

/// Returns null if the reason is about a region as a whole.
const Value *offendingValue(const polly::RejectReason &Why);
/// Returns the base pointers that the reason is about.
std::vector<const Value *> arraysOf(const polly::RejectReason &Why);

} // namespace passlens::compat

#endif
