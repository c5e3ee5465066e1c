// Hides the version-dependent and private parts of pass instrumentation.

#ifndef PASSLENS_COMPAT_INSTRUMENTATION_H
#define PASSLENS_COMPAT_INSTRUMENTATION_H

#include "compat/LLVM.h"
#include <map>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace passlens::compat {

/// A callback's IR unit. LLVM's own parameter type converts to this one.
struct CallbackIR {
  CallbackIR() = default;
  CallbackIR(const Any &IR);

  /// This is the unit's address, whatever its type.
  const void *Key = nullptr;
  /// At most one of these is set.
  Module *M = nullptr;
  LazyCallGraph::SCC *C = nullptr;
  Function *F = nullptr;
  Loop *L = nullptr;
  MachineFunction *MF = nullptr;
};

/// Returns the pipeline name of each class that has one.
std::map<StringRef, StringRef> passNames(PassInstrumentationCallbacks &PIC);
/// Removes every callback that is notified of analyses.
void removeAnalysisCallbacks(PassInstrumentationCallbacks &PIC);

} // namespace passlens::compat

#endif
