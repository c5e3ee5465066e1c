// Describes a change of the IR in words, by its instructions and edges.

#ifndef PASSLENS_AUDIT_DESCRIBECHANGE_H
#define PASSLENS_AUDIT_DESCRIBECHANGE_H

#include "audit/Problem.h"
#include "trace/ChangeTracker.h"

namespace passlens {

/// Returns the instructions that are new or compute something else, in order.
std::vector<Instruction *> rewrittenInstructions(const Change &C);

/// Returns a phrase such as "swapped the operands of %sum".
Mismatch describeChange(const Change &C);

/// Returns nothing if the same edges are reachable as before.
MaybeMismatch describeCFGChange(const Change &C);

} // namespace passlens

#endif
