// Reports what Polly's detection found in a function: each SCoP with its model,
// and why each other loop is in none.
//
// Building a model fills LLVM's caches and may crash, so it happens in a fork.

#ifndef PASSLENS_POLLY_SCOPREPORTER_H
#define PASSLENS_POLLY_SCOPREPORTER_H

#include "polly/GeneratedBlocks.h"
#include "polly/Polly.h"
#include "polly/ScopInfo.h"
#include "process/Fork.h"

namespace polly {
class IslAstInfo;
} // namespace polly

namespace passlens {

/// Holds the SCoPs that one run of a Polly pass detected in one function.
struct DetectionResult {
  unsigned RunId;
  Function &F;
  FunctionAnalysisManager &FAM;
  polly::ScopDetection &SD;
};

class ScopReporter {
public:
  ScopReporter(const PositionMap &Input, const TargetLibraryInfoImpl &Library)
      : Input(Input), Library(Library) {}

  /// Returns whether F has anything that Polly could accept or reject.
  static bool isCandidate(const Function &F);

  /// Runs Work in a fork without tracing analyses, and forwards SCoP events.
  ForkResult runIsolated(PassEnv *Env, function_ref<void()> Work);
  std::string printAstInFork(PassEnv *Env,
                             function_ref<polly::IslAstInfo &()> Get);
  /// This must be called inside runIsolated.
  void describe(const DetectionResult &D);
  /// Returns the number of the latest SCoP with R's name, if it has a model.
  std::optional<unsigned> idOf(const Function &F, const Region &R) const;

  /// Returns V's position in the input. A new block gets the position of the
  /// block that its instructions come from.
  std::optional<ValuePos> originOf(const Value &V) const;
  /// Returns the protocol's RejectReason.
  json::Object describeRejection(const polly::RejectReason &Why,
                                 const Loop *L) const;

  const PositionMap &Input;
  const TargetLibraryInfoImpl &Library;
  GeneratedBlocks Blocks;

private:
  void sendScop(const DetectionResult &D, const Region &R);
  void sendRejectedLoops(const DetectionResult &D);
  void note(StringRef Kind, const json::Object &Fields);

  /// Holds the function and region name of each SCoP that was sent.
  std::vector<std::string> Keys;
  StringMap<unsigned> Modelled;
};

/// Sends the protocol's ScopModel. It changes global state, so it needs a fork.
void sendModel(const DetectionResult &D, Region &R, unsigned Id);
/// Prints the AST as C, with its run-time check.
std::string printAst(polly::IslAstInfo &Ast);

} // namespace passlens

#endif
