// Follows the lives of analysis results under the new pass manager.
//
// LLVM says when a result is computed and when it is invalidated. It says
// nothing of each result that goes with its unit or its proxy, so the ledger
// keeps its own list and holds it against the real caches.

#ifndef PASSLENS_TRACE_LEDGER_H
#define PASSLENS_TRACE_LEDGER_H

#include "opt/Managers.h"
#include "trace/Tracer.h"

namespace passlens {

class Ledger {
public:
  Ledger(Tracer &Trace, Managers &Real);

  /// Accounts for what LLVM has cleared since the last event.
  void settle();
  /// What LLVM invalidates on this loop next is that run's doing.
  void loopPassEnded(const Run &R) { LastLoopRun = {R.Id, R.Verdict}; }
  void forgetLoopPass() { LastLoopRun = {}; }
  /// Tells one result from its successors. Zero if none is cached.
  uint64_t serialOf(StringRef Analysis, const void *UnitKey) const;

private:
  struct Kind {
    StringRef Name;
    unsigned NameId;
    bool ReadsOnlyCFG;
  };
  struct Result {
    const Kind *Of;
    StringRef Class;
    uint64_t Serial;
  };
  struct Holdings {
    passlens::Level Level;
    unsigned UnitId;
    /// The function that the unit is or lies in.
    const Function *F;
    SmallVector<Result, 8> Results;
  };
  /// An analysis that is running, or that a running one asked for.
  struct Computation {
    const Kind *Of, *NeededBy;
    unsigned UnitId;
    uint64_t Nanos;
    std::optional<unsigned> SameAsDroppedBy;
  };
  struct Loss {
    unsigned RunId;
    Version Then;
  };

  const Kind &kindOf(StringRef Class);
  void computing(StringRef Class, const compat::IRUnit &IR);
  void computed(StringRef Class, const compat::IRUnit &IR);
  void invalidated(StringRef Class, const compat::IRUnit &IR);
  void dropped(const Kind &K, const void *UnitKey, const Holdings &Of,
               std::optional<unsigned> RunId, StringRef Cause);
  std::optional<unsigned> wastedBy(const Kind &K, const Unit &U);
  bool isReallyCached(const void *UnitKey, Level L, StringRef Class) const;
  void reconcile(bool LoopsOnly, StringRef Cause);

  Tracer &Trace;
  Managers &Real;
  StringMap<Kind> Kinds;
  /// By unit. Loops are apart, as they are cleared so often.
  DenseMap<const void *, Holdings> OfLoops, OfOthers;
  DenseMap<std::pair<const Kind *, const void *>, Loss> Losses;
  /// In the order of starting. They are sent when the outermost has ended.
  std::vector<Computation> Computations;
  SmallVector<size_t> Running;
  uint64_t Serials = 0, ChargedUntil = 0;
  std::optional<bool> FunctionUntouched;
  bool UnitCleared = false;
  struct {
    unsigned Id;
    const Verdict *Claim;
  } LastLoopRun{};
};

} // namespace passlens

#endif
