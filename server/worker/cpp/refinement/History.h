// Decides which functions to compare among the states that a module went
// through, runs the searches on all cores, and finds the pass run at fault.

#ifndef PASSLENS_REFINEMENT_HISTORY_H
#define PASSLENS_REFINEMENT_HISTORY_H

#include "interpreter/Program.h"
#include "llvm/Support/JSON.h"

namespace passlens::interp {

struct History {
  /// A pass run that changed the module.
  struct Step {
    unsigned RunId;
    bool IsInterprocedural;
    /// This is false if the pass changes behavior on purpose.
    bool IsJudged = true;
    Program Before = {}, After = {};
  };

  Program Input, Output;
  size_t NumInstructions = 0;
  /// These say the same of the whole pipeline as a step's members do.
  bool IsInterprocedural = false, IsJudged = true;
  /// The steps are all runs, or those that change a suspect, or there are none.
  bool HasEachRun = false, HasSuspects = false;
  std::vector<Step> Steps;
};

/// Each of these returns the protocol's Refinement.
json::Object searchHistory(const History &H);
json::Object searchWrittenPairs(const Program &P,
                                ArrayRef<std::pair<SymbolId, SymbolId>> Pairs);

} // namespace passlens::interp

#endif
