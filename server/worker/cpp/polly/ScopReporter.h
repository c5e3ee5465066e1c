// Says what Polly's detection found in a function: each SCoP with its model,
// and why each other loop is in none.
//
// Building a model fills LLVM's caches and may crash, so all of this happens in
// a copy of the process.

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

/// One function, as one run of a Polly pass finds it.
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

  /// Whether Polly has anything to find or to refuse in F.
  static bool isCandidate(const Function &F);

  /// Runs Work in a copy, where FAM may be used unobserved, and sends on what
  /// it sends.
  ForkResult runIsolated(PassEnvironment *Env, function_ref<void()> Work);
  /// Prints, aside, the AST that Get returns.
  std::string printAstInFork(PassEnvironment *Env,
                             function_ref<polly::IslAstInfo &()> Get);
  /// Only aside.
  void describe(const DetectionResult &D);
  /// The number of the latest SCoP of that function and name, if it has a
  /// model.
  std::optional<unsigned> idOf(const Function &F, const Region &R) const;

  /// Where a value is in the input. A new block counts as the one that its
  /// instructions come from.
  std::optional<ValuePosition> originOf(const Value &V) const;
  /// The protocol's Obstacle.
  json::Object describeRejection(const polly::RejectReason &Why,
                                 const Loop *L) const;

  const PositionMap &Input;
  const TargetLibraryInfoImpl &Library;
  GeneratedBlocks Blocks;

private:
  void sendScop(const DetectionResult &D, const Region &R);
  void sendRejectedLoops(const DetectionResult &D);
  void note(StringRef Kind, const json::Object &Fields);

  /// For each SCoP that was sent, its function and name.
  std::vector<std::string> Keys;
  StringMap<unsigned> Modelled;
};

/// Sends the protocol's ScopModel. It spoils the process for anything else.
void sendModel(const DetectionResult &D, Region &R, unsigned Id);
/// As C, with the run-time check around it.
std::string printAst(polly::IslAstInfo &Ast);

} // namespace passlens

#endif
