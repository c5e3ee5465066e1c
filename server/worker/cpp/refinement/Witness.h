// Describes executions for the user, as the protocol's Witness and Evaluation.

#ifndef PASSLENS_REFINEMENT_WITNESS_H
#define PASSLENS_REFINEMENT_WITNESS_H

#include "refinement/Compare.h"
#include "llvm/Support/JSON.h"

namespace passlens::interp {

/// The two functions must differ on the input.
json::Object describeWitness(const FunctionPair &Pair, Input In);

/// Runs one function. An argument that is not given is made up.
json::Object evaluateFunction(const Program &P, SymbolId Function,
                              ArrayRef<std::optional<Lanes>> Arguments);

/// Returns the protocol's spelling of an Ending.
StringRef spell(Execution::Ending End);

} // namespace passlens::interp

#endif
