// Reports why a loop is in no SCoP. Polly's remarks have only debug locations,
// so this reads its RejectLog, which holds the instructions.

#ifdef PASSLENS_POLLY

#include "compat/IR.h"
#include "compat/PollyDetection.h"
#include "polly/ScopReporter.h"

using namespace passlens;

json::Object ScopReporter::describeRejection(const polly::RejectReason &Why,
                                             const Loop *L) const {
  json::Array Arrays;
  for (const Value *Base : compat::arraysOf(Why))
    if (Base && !is_contained(Arrays, text(nameOf(*Base))))
      Arrays.push_back(text(nameOf(*Base)));
  // Polly gives this reason the same name as another one.
  std::string Kind = isa<polly::ReportLoopOnlySomeLatches>(Why)
                         ? "LoopOnlySomeLatches"
                         : Why.getRemarkName();
  json::Object Fields{{"kind", Kind},
                      {"message", text(StringRef(Why.getMessage()).trim())},
                      {"arrays", std::move(Arrays)}};
  const Value *Fault = compat::offendingValue(Why);
  // The condition is at fault, and not the branch that tests it.
  if (Fault && isa<polly::ReportLoopBound>(Why))
    if (const Value *Condition = compat::branchCondition(*Fault);
        isa_and_nonnull<Instruction>(Condition))
      Fault = Condition;
  if (Fault)
    Fields["at"] = originOf(*Fault);
  else if (L)
    Fields["at"] = originOf(*L->getHeader());
  return Fields;
}

/// Returns the log of the smallest region around L that has a reject reason.
static const polly::RejectLog *rejectionOf(const Loop &L,
                                           const polly::ScopDetection &SD) {
  for (const Region *R = SD.getRI()->getRegionFor(L.getHeader()); R;
       R = R->getParent())
    if (const polly::RejectLog *Log = SD.lookupRejectionLog(R))
      if (R->contains(&L) && Log->hasErrors())
        return Log;
  return nullptr;
}

/// Guesses why Polly rejected a loop without logging a reason.
static StringRef silentReason(const Loop &L, const polly::ScopDetection &SD) {
  if (compat::examinedNoRegion(SD))
    return "Excluded";
  const Region *R = SD.getRI()->getRegionFor(L.getHeader());
  while (!R->contains(&L))
    R = R->getParent();
  return R->isTopLevelRegion() ? "NoRegion" : "Unexplained";
}

void ScopReporter::sendRejectedLoops(const DetectionResult &D) {
  for (const Loop *L : D.SD.getLI()->getLoopsInPreorder()) {
    if (any_of(D.SD, [&](const Region *R) { return R->contains(L); }))
      continue;
    json::Array Reasons;
    if (const polly::RejectLog *Log = rejectionOf(*L, D.SD))
      for (const polly::RejectReasonPtr &Why : *Log)
        Reasons.push_back(describeRejection(*Why, L));
    else
      Reasons.push_back(json::Object{{"kind", silentReason(*L, D.SD)},
                                     {"at", originOf(*L->getHeader())}});
    send("rejected_loop",
         json::Object{{"run", D.RunId},
                      {"function", text(nameOf(D.F))},
                      {"header", text(nameOf(*L->getHeader()))},
                      {"origin", originOf(*L->getHeader())},
                      {"reject_reasons", std::move(Reasons)}});
  }
}

#endif
