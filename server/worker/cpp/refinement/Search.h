// Looks for an input on which a function does not refine another. The search is
// seeded and counts steps, so its answer is the same every time.

#ifndef PASSLENS_REFINEMENT_SEARCH_H
#define PASSLENS_REFINEMENT_SEARCH_H

#include "refinement/Compare.h"

namespace passlens::interp {

struct SearchResult {
  /// This is the smallest input found on which the functions differ.
  std::optional<Input> Witness;
  /// This counts the inputs on which both functions could be compared.
  unsigned NumCompared = 0;
  /// This counts, for each function of the source, those inputs that ran it.
  DenseMap<const LoweredGlobal *, unsigned> NumComparedIn;
  /// If there were none, this is how most executions ended.
  Execution::Ending Obstacle = Execution::Unknown;
  StringRef Unsupported;
};

/// A search with less of a budget leaves long loops alone.
constexpr uint64_t MinBudget = 12'000;
/// This many steps are enough to repeat any comparison of a search.
constexpr uint64_t MaxStepsPerExecution = 400'000;

SearchResult searchForWitness(const FunctionPair &Pair, uint64_t Budget);

} // namespace passlens::interp

#endif
