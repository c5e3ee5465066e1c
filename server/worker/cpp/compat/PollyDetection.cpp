// Reads the private members of Polly's ScopDetection and RejectReasons.

#ifdef PASSLENS_POLLY

#include "compat/PollyDetection.h"
#include "compat/Detect.h"

using namespace passlens;

compat::DetectionInputs compat::inputsOf(const polly::ScopDetection &SD) {
  return {SD.DT, SD.SE, SD.AA, SD.ORE};
}

bool compat::examinedNoRegion(const polly::ScopDetection &SD) {
  return SD.DetectionContextMap.empty();
}

void compat::refreshModels(polly::ScopInfo &Models) {
  firstThatCompiles(Models, ALT(It.recompute()), ALT(It.invalidate()));
}

/// Returns the branch that exits the loop, or else the one in its latch.
static const Instruction *controlOf(const Loop &L) {
  SmallVector<BasicBlock *> Blocks;
  L.getExitingBlocks(Blocks);
  L.getLoopLatches(Blocks);
  return Blocks.front()->getTerminator();
}

const Value *compat::offendingValue(const polly::RejectReason &Why) {
  using namespace polly;
#define AT(Class, Where)                                                       \
  if (const auto *Report = dyn_cast<Class>(&Why))                              \
  return Where
  AT(ReportAffFunc, Report->Inst);
  AT(ReportAlias, Report->Inst);
  AT(ReportAlloca, Report->Inst);
  AT(ReportFuncCall, Report->Inst);
  AT(ReportIndirectPredecessor, Report->Inst);
  AT(ReportNonSimpleMemoryAccess, Report->Inst);
  AT(ReportUnknownInst, Report->Inst);
  AT(ReportIntToPtr, Report->BaseValue);
  AT(ReportInvalidTerminator, Report->BB->getTerminator());
  AT(ReportUnreachableInExit, Report->BB->getTerminator());
  AT(ReportLoopBound, controlOf(*Report->L));
  AT(ReportLoopHasMultipleExits, controlOf(*Report->L));
  AT(ReportLoopHasNoExit, controlOf(*Report->L));
  AT(ReportLoopOnlySomeLatches, controlOf(*Report->L));
#undef AT
  return nullptr;
}

std::vector<const Value *> compat::arraysOf(const polly::RejectReason &Why) {
  using namespace polly;
  if (const auto *Report = dyn_cast<ReportNonAffineAccess>(&Why))
    return {Report->BaseValue};
  if (const auto *Report = dyn_cast<ReportVariantBasePtr>(&Why))
    return {Report->BaseValue};
  if (const auto *Report = dyn_cast<ReportDifferentArrayElementSize>(&Why))
    return {Report->BaseValue};
  if (const auto *Report = dyn_cast<ReportAlias>(&Why))
    return Report->getPointers();
  return {};
}

#endif
