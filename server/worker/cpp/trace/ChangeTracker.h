// Keeps the latest imprint of each function, and says what differs from it.

#ifndef PASSLENS_TRACE_CHANGETRACKER_H
#define PASSLENS_TRACE_CHANGETRACKER_H

#include "trace/IRFingerprint.h"
#include "llvm/IR/ValueHandle.h"
#include <unordered_map>

namespace passlens {

/// A function that was touched, or the module's globals.
struct Change {
  /// Null for the globals.
  Function *F;
  /// Empty for a new function.
  IRFingerprint Before;
  const IRFingerprint *After;
  passlens::Extent Extent;

  bool isNew() const { return Before.Items.empty(); }
  bool touchesCFG() const { return Before.Edges != After->Edges; }
};

struct ChangeSet {
  SmallVector<Change, 1> Changes;
  /// In the number of instructions.
  int Growth = 0;

  Extent extent() const;
};

/// Tells whether a function is still as it was.
struct FunctionVersion {
  /// Of the whole function, and zero if unknown.
  uint64_t Serial = 0;
  uint64_t Edges = 0;
};

class ChangeTracker {
public:
  explicit ChangeTracker(Module &M);

  /// A pass may have run, so no imprint can be trusted until it is taken again.
  void markStale() { ++Epoch; }
  void scan(Function &F, ChangeSet &Found);
  void scanModule(ChangeSet &Found);
  /// Accounts for the functions that Changed used to refer to, and that have
  /// since been deleted or have lost their body.
  void scanDeleted(const Change &Changed, ChangeSet &Found);
  /// The inliner leaves a lone `unreachable` in a function that it is done
  /// with, and the adaptor deletes that later. This counts it as deleted at
  /// once.
  void discountDeadFunctions(ChangeSet &Found);

  /// As of the last look. F may have been deleted.
  FunctionVersion versionOf(const Function *F) const;
  /// Whether F is the same now as at the last look.
  bool isUntouched(const Function &F);
  bool knows(const Function *F) const { return versionOf(F).Serial != 0; }
  /// Whether looking at the whole module costs next to nothing.
  bool isSmall() const { return Size <= 1000; }

private:
  struct State {
    /// Null once the function is deleted, as its address may be used again.
    WeakVH Self;
    IRFingerprint Latest;
    uint64_t Epoch = 0;
    FunctionVersion Version;
  };

  /// Compares Scratch with the state.
  void record(State &S, Function *F, ChangeSet &Found);
  void forget(State &S, ChangeSet &Found);

  Module &M;
  std::unordered_map<const Function *, State> States;
  State Globals;
  IRFingerprint Scratch;
  uint64_t Epoch = 1, Serials = 0;
  /// In instructions.
  size_t Size = 0;
};

} // namespace passlens

#endif
