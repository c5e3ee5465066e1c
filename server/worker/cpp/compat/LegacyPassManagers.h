// Reads and changes the private state of a legacy pass manager whose passes
// have all been scheduled.

#ifndef PASSLENS_COMPAT_LEGACYPASSMANAGERS_H
#define PASSLENS_COMPAT_LEGACYPASSMANAGERS_H

#include "compat/LLVM.h"
#include "llvm/IR/LegacyPassManagers.h"

namespace passlens::compat {

/// Returns the managers of module passes, which contain all other managers.
ArrayRef<PMDataManager *> moduleManagersOf(legacy::PassManager &PM);
SmallVectorImpl<Pass *> &passesOf(PMDataManager &Manager);
/// Of the analyses that are freed after P, those that Keep accepts are freed
/// after Next instead. Returns those.
SmallVector<Pass *> freeAfterNext(Pass &P, Pass &Next,
                                  function_ref<bool(Pass &)> Keep);
/// Returns whether -debug-pass asks for a line about every pass run.
bool logsLegacyPassRuns();

} // namespace passlens::compat

#endif
