// Lists and wraps the passes inside pass managers and adaptors, for which LLVM
// has no interface.

#ifndef PASSLENS_COMPAT_PASSMANAGERS_H
#define PASSLENS_COMPAT_PASSMANAGERS_H

#include "compat/LLVM.h"

namespace passlens::compat {

/// Is called around each run of a wrapped pass.
class PassHooks {
public:
  virtual ~PassHooks() = default;
  /// Unit is the address of the IR that the pass is given. If this returns
  /// false, the pass does not run.
  virtual bool willRun(void *Unit) = 0;
  /// The manager has not invalidated anything yet.
  virtual void returned(const PreservedAnalyses &PA) = 0;
  /// Is called only in a manager without instrumentation, such as Polly's.
  virtual void invalidated(const PreservedAnalyses &) {}
};

class PassRef;
using PassList = std::vector<std::unique_ptr<PassRef>>;

/// The passes inside a pass.
struct PassContents {
  /// The name of an adaptor in a pipeline, such as `function` or `loop-mssa`.
  StringRef AdaptorName;
  /// What an adaptor holds, which is a pass manager or a single pass.
  std::unique_ptr<PassRef> Adapted;
  /// A loop adaptor runs these first.
  PassList Canonicalization;
  /// The passes of the inliner's wrapper.
  PassList Members;
  /// Is set for Polly's adaptor from functions to SCoPs.
  std::optional<PassList> OnScops;
};

/// Refers to the place of one type-erased pass. It is valid until a pass is
/// added to that manager.
class PassRef {
public:
  enum class UnitKind { Function, LoopNest, Other };

  virtual ~PassRef() = default;
  virtual StringRef className() const = 0;
  virtual UnitKind unitKind() const = 0;
  /// Returns the address of the type-erased pass.
  virtual const void *address() const = 0;
  virtual void print(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> NameOfClass) = 0;
  /// These two must not be called on a pass that is wrapped.
  virtual PassContents contents() = 0;
  virtual std::optional<PassList> passesIfManager() = 0;
  /// Replaces the pass with one that calls Hooks around it. Instrumentation is
  /// given ClassName itself, so its address tells the wrappers apart.
  virtual void wrap(StringRef ClassName, std::unique_ptr<PassHooks> Hooks) = 0;
};

PassList passesOf(ModulePassManager &PM);
PassList passesOf(CGSCCPassManager &PM);
PassList passesOf(FunctionPassManager &PM);
PassList passesOf(LoopPassManager &PM);

/// Removes the passes before Begin and from End on.
void keepPasses(ModulePassManager &PM, size_t Begin, size_t End);

} // namespace passlens::compat

#endif
