// Defines a pass for the legacy pass manager that breaks one rule, unless
// Correct is set.

#ifndef SAMPLE_LEGACYPASSES_H
#define SAMPLE_LEGACYPASSES_H

#include "FunctionPasses.h"
#include "llvm/Pass.h"

namespace sample {

/// Swaps the operands of a multiplication, and reports no change.
template <bool Correct> struct LegacyCommute : FunctionPass {
  static inline char ID;
  LegacyCommute() : FunctionPass(ID) {}

  bool runOnFunction(Function &F) override {
    FunctionAnalysisManager Unused;
    return !Commute<Correct>().run(F, Unused).areAllPreserved();
  }
};

} // namespace sample

#endif
