// Detects what a pass changed, by comparing fingerprints of each function.

#ifndef PASSLENS_TRACE_CHANGETRACKER_H
#define PASSLENS_TRACE_CHANGETRACKER_H

#include "trace/BlockChangeTracker.h"
#include <unordered_map>

namespace passlens {

/// Describes a change to one function or to the module's globals.
struct Change {
  /// F is null for the globals.
  Function *F;
  /// Before is empty for a new function.
  IRFingerprint Before;
  const IRFingerprint *After;
  passlens::Extent Extent;
  /// If this is set, Before and After cover only its blocks.
  const BlockChange *InBlocks = nullptr;

  bool isNew() const { return Before.Items.empty(); }
  bool touchesCFG() const { return Before.Edges != After->Edges; }
};

struct ChangeSet {
  SmallVector<Change, 1> Changes;
  /// The machine code of these functions changed.
  SmallVector<Function *, 1> MachineChanges;
  /// This is the change in the number of instructions.
  int Growth = 0;

  Extent extent() const;
};

/// Identifies one state of a function, and of its CFG alone.
struct FunctionVersion {
  /// Serial is zero if the function is unknown.
  uint64_t Serial = 0;
  uint64_t Edges = 0;
};

/// The inliner leaves a lone `unreachable` in a function that it is done with,
/// and the adaptor deletes that later.
bool awaitsDeletion(const Function &F);

class ChangeTracker {
public:
  explicit ChangeTracker(Module &M);

  /// Notes that a pass may have run, so every fingerprint must be recomputed.
  void markStale() { ++Epoch; }
  /// With ByBlock, a change to a large function may be narrowed to its blocks.
  void scan(Function &F, ChangeSet &Found, bool ByBlock = false);
  /// Scans F even if no pass has run since its last scan.
  void rescan(Function &F, ChangeSet &Found) {
    States[&F].Epoch = 0;
    scan(F, Found);
  }
  /// Takes the place of a scan that is known to find nothing.
  void markUnchanged(const Function &F) { States[&F].Epoch = Epoch; }
  void scanModule(ChangeSet &Found);
  /// Accounts for the functions that Changed used to refer to, and that have
  /// since been deleted or have lost their body.
  void scanDeleted(const Change &Changed, ChangeSet &Found);
  /// Counts a function that awaits its deletion as deleted.
  void discountDeadFunctions(ChangeSet &Found);

  /// Returns the version at the last scan. F may have been deleted.
  FunctionVersion versionOf(const Function *F) const;
  /// Combines the numbers of F's items and operands at the last scan.
  uint64_t sizeOf(const Function &F) {
    const IRFingerprint &Latest = States[&F].Latest;
    return uint64_t(Latest.Items.size()) << 32 | Latest.Operands.size();
  }
  /// Returns whether F is unchanged since the last scan.
  bool isUntouched(const Function &F);
  bool knows(const Function *F) const { return versionOf(F).Serial != 0; }
  /// Returns whether scanning the whole module is cheap.
  bool isSmall() const { return Size <= 1000; }

private:
  struct State {
    /// Self is null once the function is deleted, as its address may be reused.
    WeakVH Self;
    IRFingerprint Latest;
    uint64_t Digest = 0, Epoch = 0;
    FunctionVersion Version;
  };

  /// Compares Scratch with S, and adds any difference to Found.
  void record(State &S, Function *F, ChangeSet &Found);
  void record(State &S, Change C, ChangeSet &Found);
  void forget(State &S, ChangeSet &Found);

  Module &M;
  std::unordered_map<const Function *, State> States;
  State Globals;
  IRFingerprint Scratch;
  BlockChangeTracker BlockChanges;
  uint64_t Epoch = 1, Serials = 0;
  /// This is the number of instructions in the module.
  size_t Size = 0;
};

} // namespace passlens

#endif
