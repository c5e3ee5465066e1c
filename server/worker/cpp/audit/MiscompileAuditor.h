// Looks for passes that leave valid IR which behaves differently. While the
// pipeline runs it only keeps states of the module, and compares them at the
// end.

#ifndef PASSLENS_AUDIT_MISCOMPILEAUDITOR_H
#define PASSLENS_AUDIT_MISCOMPILEAUDITOR_H

#include "interpreter/Lower.h"
#include "refinement/History.h"
#include "trace/PassRun.h"
#include "llvm/ADT/StringSet.h"

namespace passlens {

class MiscompileAuditor : public PassRunObserver {
public:
  /// Options is the protocol's MiscompileSearch.
  MiscompileAuditor(const Module &M, const TargetLibraryInfoImpl &Library,
                    const json::Object &Options);
  /// Sends the protocol's Refinement.
  void report();
  /// Where only the input and the output are compared, most changes tell
  /// nothing new.
  bool needsChangesOf(const PassInstance &Pass);

private:
  bool isJudged(const PassInstance &Pass);
  void runBegins(PassRun &R, const ChangeSet &Unattributed) override;
  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void update(const ChangeSet &Changes);

  interp::Lowering Lowering;
  interp::History History;
  interp::Program Current;
  /// In a large module, only the changes to these functions are kept.
  StringSet<> Suspects;
  DenseMap<const PassInstance *, bool> Judged;
};

} // namespace passlens

#endif
