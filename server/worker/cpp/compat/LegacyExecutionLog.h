// The legacy pass manager has no callbacks, but -debug-pass=Executions makes it
// log each step as it takes it. This turns that flag on and takes those lines
// out of errs() as they are written.

#ifndef PASSLENS_COMPAT_LEGACYEXECUTIONLOG_H
#define PASSLENS_COMPAT_LEGACYEXECUTIONLOG_H

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/LegacyPassManagers.h"
#include <functional>

namespace passlens {
using namespace llvm;

struct LoggedStep {
  enum { Executing, Modified, Freeing } Kind;
  PMDataManager *Manager;
  StringRef PassName, UnitName;
};

/// Before any pass is added. What the user's own -debug-pass asks for is still
/// printed.
void tapExecutionLog(legacy::PassManager &PM,
                     std::function<void(const LoggedStep &)> Listener);

} // namespace passlens

#endif
