// Lists and wraps the passes inside pass managers, which LLVM keeps private.

#ifndef PASSLENS_COMPAT_PASSMANAGERS_H
#define PASSLENS_COMPAT_PASSMANAGERS_H

#include "compat/LLVM.h"

namespace passlens::compat {

/// These hooks are called around each run of a wrapped pass.
class PassHooks {
public:
  virtual ~PassHooks() = default;
  /// Receives the address of the IR unit, and returns false to skip the pass.
  virtual bool willRun(void *Unit) = 0;
  /// This is called before the manager invalidates anything.
  virtual void returned(const PreservedAnalyses &PA) = 0;
  /// This is called only in a manager without instrumentation, such as Polly's.
  virtual void invalidated(const PreservedAnalyses &) {}
};

class PassRef;
using PassList = std::vector<std::unique_ptr<PassRef>>;

/// Lists the passes that are nested in a pass.
struct PassContents {
  /// This is the adaptor's name in a pipeline, such as `loop-mssa`.
  StringRef AdaptorName;
  /// An adaptor holds either a pass manager or a single pass.
  std::unique_ptr<PassRef> Adapted;
  /// A loop adaptor runs these first.
  PassList Canonicalization;
  /// These are the passes of ModuleInlinerWrapperPass.
  PassList Members;
  /// This is set for Polly's adaptor from functions to SCoPs.
  std::optional<PassList> OnScops;
};

/// Refers to one type-erased pass in a manager, until a pass is added there.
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
