// Reads the private state of pass instrumentation.

#include "compat/Instrumentation.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace passlens;

template <typename T> static bool extract(const Any &IR, T *&Unit) {
  const T *const *Held = any_cast<const T *>(&IR);
  Unit = Held ? const_cast<T *>(*Held) : nullptr;
  return Held;
}

compat::CallbackIR::CallbackIR(const Any &IR) {
  // Instrumentation always passes a pointer, also for a plugin's own units.
  Key = static_cast<Any::StorageImpl<const void *> &>(*IR.Storage).Value;
  std::ignore = extract(IR, F) || extract(IR, L) || extract(IR, C) ||
                extract(IR, M) || extract(IR, MF);
}

std::map<StringRef, StringRef>
compat::passNames(PassInstrumentationCallbacks &PIC) {
  // LLVM fills the table at the first lookup.
  PIC.getPassNameForClassName("VerifierPass");
  std::map<StringRef, StringRef> Names;
  for (auto &[Class, Name] : PIC.ClassToPassName)
    if (!Name.empty())
      Names[Class] = Name;
  return Names;
}

void compat::removeAnalysisCallbacks(PassInstrumentationCallbacks &PIC) {
  PIC.BeforeAnalysisCallbacks.clear();
  PIC.AfterAnalysisCallbacks.clear();
  PIC.AnalysisInvalidatedCallbacks.clear();
  PIC.AnalysesClearedCallbacks.clear();
}
