// Follows the legacy pass manager, which has no callbacks, by intercepting its
// -debug-pass=Executions log in errs() and reading its private state.

#ifndef PASSLENS_COMPAT_LEGACYPASSMANAGERS_H
#define PASSLENS_COMPAT_LEGACYPASSMANAGERS_H

#include "compat/LLVM.h"
#include "llvm/IR/LegacyPassManagers.h"

namespace passlens {

namespace compat {

ArrayRef<Pass *> passesOf(const PMDataManager &Manager);
/// These two take a manager of loop passes.
Loop &currentLoop(PMDataManager &Manager);
bool isCurrentLoopDeleted(PMDataManager &Manager);

} // namespace compat

struct LoggedStep {
  enum { Executing, Modified, Freeing } Kind;
  PMDataManager *Manager;
  StringRef PassName, UnitName;
};

/// Call this before adding any pass. The user's own -debug-pass still prints.
void tapExecutionLog(legacy::PassManager &PM,
                     std::function<void(const LoggedStep &)> Listener);

} // namespace passlens

#endif
