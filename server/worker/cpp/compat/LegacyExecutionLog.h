// Reports each step of the legacy pass manager, which has no callbacks. This
// turns on -debug-pass=Executions and intercepts its lines in errs().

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

/// Call this before adding any pass. The output of the user's own -debug-pass
/// is still printed.
void tapExecutionLog(legacy::PassManager &PM,
                     std::function<void(const LoggedStep &)> Listener);

} // namespace passlens

#endif
