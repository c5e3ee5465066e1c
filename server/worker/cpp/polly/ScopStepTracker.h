// Follows Polly through the SCoPs of one function: what each step does to its
// SCoP, and what generating code for one does to the others.

#ifndef PASSLENS_POLLY_SCOPSTEPTRACKER_H
#define PASSLENS_POLLY_SCOPSTEPTRACKER_H

#include "polly/ScopReporter.h"

namespace passlens {

/// Describes one pass or phase on one SCoP.
struct ScopStep {
  unsigned RunId;
  StringRef Name;
  uint64_t Nanos = 0;
  bool Generated = false;
  bool ComputedDependences = false;
  /// Code generation sets this to the AST that it starts from.
  std::string Ast = "";
};

/// End is the protocol's StepEnd, or null as a phase starts.
void sendStep(unsigned RunId, std::optional<unsigned> Scop, StringRef Name,
              json::Value End);

class ScopStepTracker {
public:
  /// Polly must not have worked on any SCoP of D yet. Env is null in a fork.
  ScopStepTracker(ScopReporter &Reporter, PassEnv *Env,
                  const DetectionResult &D, polly::ScopInfo &Models);

  /// Returns the number that ScopReporter gave the SCoP.
  std::optional<unsigned> idOf(const Region &R) const;
  void stepBegins(polly::Scop &S);
  void stepEnds(const ScopStep &Done, polly::Scop &S);
  /// Reports the SCoPs that were invalidated before Polly reached them.
  void finish();

private:
  struct Member {
    unsigned Id;
    bool Visited = false;
    /// This is the protocol's InvalidatedScop.
    std::optional<json::Object> Invalidation = std::nullopt;
  };

  std::string digest(polly::Scop &S);
  void inspectCode(const ScopStep &Done, const Region &R, json::Object &Fields);
  json::Array findStaleAnalyses();
  void findInvalidatedScops(unsigned RunId, unsigned Culprit);

  ScopReporter &Reporter;
  PassEnv *Env;
  DetectionResult D;
  polly::ScopInfo &Models;
  MapVector<const Region *, Member> Members;
  /// This hashes the current SCoP after its latest step.
  std::string Digest;
  SmallPtrSet<const BasicBlock *, 32> OldBlocks;
};

} // namespace passlens

#endif
