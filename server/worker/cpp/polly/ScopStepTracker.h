// Follows Polly through the SCoPs of one function: what each step does to its
// SCoP, and what generating code for one does to the others.

#ifndef PASSLENS_POLLY_SCOPSTEPTRACKER_H
#define PASSLENS_POLLY_SCOPSTEPTRACKER_H

#include "polly/ScopReporter.h"

namespace passlens {

/// One pass or phase on one SCoP.
struct ScopStep {
  unsigned RunId;
  StringRef Name;
  uint64_t Nanos = 0;
  /// It generated code.
  bool Generated = false;
  bool ComputedDependences = false;
  /// What it is about to generate code from.
  std::string Ast = "";
};

/// End is the protocol's StepEnd, or null as a phase starts.
void sendStep(unsigned RunId, std::optional<unsigned> Scop, StringRef Name,
              json::Value End);

class ScopStepTracker {
public:
  /// No SCoP of D has been worked on yet. Real is null in a copy.
  ScopStepTracker(ScopReporter &Reporter, PassEnvironment *Env,
                  const DetectionResult &D, polly::ScopInfo &Models);

  /// The number that the survey gave the SCoP.
  std::optional<unsigned> idOf(const Region &R) const;
  void stepBegins(polly::Scop &S);
  void stepEnds(const ScopStep &Done, polly::Scop &S);
  /// Reports the SCoPs that never had their turn.
  void finish();

private:
  struct Member {
    unsigned Id;
    bool Visited = false;
    /// The protocol's ScopLoss.
    std::optional<json::Object> Loss = std::nullopt;
  };

  std::string digest(polly::Scop &S);
  void inspectCode(const ScopStep &Done, const Region &R, json::Object &Fields);
  json::Array findStaleAnalyses();
  void findInvalidatedScops(unsigned RunId, unsigned Culprit);

  ScopReporter &Reporter;
  PassEnvironment *Env;
  DetectionResult D;
  polly::ScopInfo &Models;
  MapVector<const Region *, Member> Members;
  /// Of the SCoP that has its turn, after its latest step.
  std::string Digest;
  SmallPtrSet<const BasicBlock *, 32> OldBlocks;
};

} // namespace passlens

#endif
