// Answers the requests that interpret a module as it is written.

#ifndef PASSLENS_INSPECT_INTERPRET_H
#define PASSLENS_INSPECT_INTERPRET_H

#include "compat/LLVM.h"
#include "llvm/Support/JSON.h"

namespace passlens {

/// Compares each function `@srcX` with `@tgtX`.
void sendComparedPairs(const Module &M, const TargetLibraryInfoImpl &Library);
/// Request is the protocol's Evaluate.
void sendEvaluation(const Module &M, const TargetLibraryInfoImpl &Library,
                    const json::Object &Request);

} // namespace passlens

#endif
