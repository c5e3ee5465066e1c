// Reads the private state of the legacy pass managers.

#include "compat/LegacyPassManagers.h"
#include "llvm/Analysis/LoopPass.h"

using namespace passlens;

ArrayRef<Pass *> compat::passesOf(const PMDataManager &Manager) {
  return Manager.PassVector;
}

Loop &compat::currentLoop(PMDataManager &Manager) {
  return *static_cast<LPPassManager &>(Manager).CurrentLoop;
}

bool compat::isCurrentLoopDeleted(PMDataManager &Manager) {
  return static_cast<LPPassManager &>(Manager).CurrentLoopDeleted;
}
