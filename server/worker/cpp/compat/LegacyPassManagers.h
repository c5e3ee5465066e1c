// Reads the private state of the legacy pass managers.

#ifndef PASSLENS_COMPAT_LEGACYPASSMANAGERS_H
#define PASSLENS_COMPAT_LEGACYPASSMANAGERS_H

#include "llvm/IR/LegacyPassManagers.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace passlens {
using namespace llvm;

namespace compat {

ArrayRef<Pass *> passesOf(const PMDataManager &Manager);
/// These two take a manager of loop passes.
Loop &currentLoop(PMDataManager &Manager);
bool isCurrentLoopDeleted(PMDataManager &Manager);

} // namespace compat
} // namespace passlens

#endif
