// Turns the new pass manager's callbacks into announcements and runs.

#ifndef PASSLENS_TRACE_INSTRUMENTATION_H
#define PASSLENS_TRACE_INSTRUMENTATION_H

#include "process/Herald.h"
#include "trace/Ledger.h"

namespace passlens {

class Instrumentation : public TagListener {
public:
  /// Without a tracer, passes are only announced.
  Instrumentation(Managers &Real, Elements &Written, Tracer *Trace);

  /// Null without a tracer.
  const Ledger *ledger() const { return Lives ? &*Lives : nullptr; }
  /// Function and loop passes leave all others alone.
  const Function *OnlyFunction = nullptr;

private:
  /// Anything that instrumentation has announced and not yet ended.
  struct Frame {
    /// Null for a plain pass manager inside an adaptor.
    const Tag *T = nullptr;
    bool IsRun = false;
    /// The untagged passes that have run in it on the latest unit.
    unsigned Untagged = 0;
    const void *LatestUnit = nullptr;
  };

  bool shouldRun(const Function &F) override;
  void handedLoopNest(const LoopNest &Nest) override;
  void passReturned(const PreservedAnalyses &PA) override;
  void unannouncedPassBegins(const Tag &T, StringRef Class,
                             const Unit &U) override;
  void unannouncedPassEnded(const PreservedAnalyses &PA) override;

  void before(StringRef Class, const compat::IRUnit &IR, bool Skipped);
  void begin(const Tag *T, StringRef Class, const Unit &U, bool Skipped);
  void after(const PreservedAnalyses &PA, const compat::IRUnit *IR);
  const Tag &tagFor(StringRef Class, const Unit &U);
  const Slot &slotFor(const Tag &T, StringRef Class, const Unit &U);

  Managers &Real;
  Elements &Written;
  Tracer *Trace;
  Herald Announcer;
  std::optional<Ledger> Lives;
  std::optional<Verdicts> Claims;
  SmallVector<Frame, 16> Frames{Frame()};
  DenseMap<const Tag *, const Slot *> Slots;
  /// For passes inside containers that only a plugin or LLVM itself can open:
  /// by container, position and class.
  std::map<std::tuple<const Tag *, unsigned, std::string>, Tag> Guessed;
};

} // namespace passlens

#endif
