// Reads and changes the legacy pass manager's private state.

#include "compat/LegacyPassManagers.h"
#include "llvm/Support/CommandLine.h"

using namespace passlens;

static PMTopLevelManager &topLevelManagerOf(const Pass &P) {
  return *P.getResolver()->getPMDataManager().getTopLevelManager();
}

namespace {
/// LLVM defines the top-level manager in no header. A scheduled pass leads to
/// it, and an immutable one does not change the schedule.
struct TopLevelManagerFinder : ImmutablePass {
  static inline char ID;
  TopLevelManagerFinder() : ImmutablePass(ID) {
    // LLVM 19 cannot add an immutable pass that is not registered.
    static PassInfo Info("", "", &ID, nullptr, false, false);
    PassRegistry::getPassRegistry()->registerPass(Info);
  }
};
} // namespace

ArrayRef<PMDataManager *> compat::moduleManagersOf(legacy::PassManager &PM) {
  auto *Finder = new TopLevelManagerFinder;
  PM.legacy::PassManager::add(Finder);
  PMTopLevelManager &Top = topLevelManagerOf(*Finder);
  // It is taken out again, so that -debug-pass does not list it.
  Top.ImmutablePasses.pop_back();
  return Top.PassManagers;
}

SmallVectorImpl<Pass *> &compat::passesOf(PMDataManager &Manager) {
  return Manager.PassVector;
}

SmallVector<Pass *> compat::freeAfterNext(Pass &P, Pass &Next,
                                          function_ref<bool(Pass &)> Keep) {
  PMTopLevelManager &Top = topLevelManagerOf(P);
  SmallVector<Pass *> Freed;
  Top.collectLastUses(Freed, &P);
  erase_if(Freed, [&](Pass *Analysis) { return !Keep(*Analysis); });
  for (Pass *Analysis : Freed) {
    Top.InversedLastUser[&P].erase(Analysis);
    Top.InversedLastUser[&Next].insert(Analysis);
  }
  return Freed;
}

bool compat::logsLegacyPassRuns() {
  // This is -debug-pass=Executions, whose enum is private to LLVM.
  constexpr unsigned Executions = 3;
  cl::Option *Flag = cl::getRegisteredOptions()["debug-pass"];
  return static_cast<cl::opt<unsigned> *>(Flag)->getValue() >= Executions;
}
