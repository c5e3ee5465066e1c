// Runs LLVM's verifier, quickly to detect invalid IR or slowly to locate it.

#ifndef PASSLENS_AUDIT_VERIFYIR_H
#define PASSLENS_AUDIT_VERIFYIR_H

#include "audit/Problem.h"
#include "trace/BlockChangeTracker.h"
#include "llvm/Pass.h"

namespace passlens {

/// Returns no problems for valid IR. Broken debug info counts as invalid.
std::vector<Problem> explainInvalid(Function &F);
std::vector<Problem> explainInvalid(Module &M);

/// A verifier that remembers the metadata it has visited. A new one would walk
/// all of a compile unit's debug info again for each function.
///
/// What it remembers can go stale, so explainInvalid must confirm a failure.
class IncrementalVerifier {
public:
  explicit IncrementalVerifier(Module &M) : M(M) {}
  bool mayBeInvalid(Function &F);
  /// Returns true if it can tell from the changed blocks and their users that
  /// F, which was valid before the change, still is.
  bool isStillValid(Function &F, const BlockChange &C);
  /// Verifies everything outside function bodies.
  bool mayHaveInvalidGlobals();

private:
  bool printsOrCrashes(function_ref<void()> Verify);

  Module &M;
  std::unique_ptr<FunctionPass> Legacy;
};

} // namespace passlens

#endif
