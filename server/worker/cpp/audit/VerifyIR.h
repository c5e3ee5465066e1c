// LLVM's verifier: quickly for a yes or no, and slowly for what and where.

#ifndef PASSLENS_AUDIT_VERIFYIR_H
#define PASSLENS_AUDIT_VERIFYIR_H

#include "audit/Problem.h"
#include "llvm/Pass.h"

namespace passlens {

/// Nothing, if the IR is valid. Broken debug info counts as invalid.
std::vector<Problem> explainInvalid(Function &F);
std::vector<Problem> explainInvalid(Module &M);

/// A verifier that remembers what metadata it has seen. A fresh one walks all
/// of a compile unit's debug info again for each function.
///
/// What it remembers can go stale, so a complaint is only a suspicion.
class IncrementalVerifier {
public:
  explicit IncrementalVerifier(Module &M) : M(M) {}
  bool mayBeInvalid(Function &F);
  /// All that is outside function bodies.
  bool mayHaveInvalidGlobals();

private:
  bool printsOrCrashes(function_ref<void()> Verify);

  Module &M;
  std::unique_ptr<FunctionPass> Legacy;
};

} // namespace passlens

#endif
