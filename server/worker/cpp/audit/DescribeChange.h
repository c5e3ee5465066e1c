// Says in which instructions and edges a change lies.

#ifndef PASSLENS_AUDIT_DESCRIBECHANGE_H
#define PASSLENS_AUDIT_DESCRIBECHANGE_H

#include "audit/Problem.h"
#include "trace/ChangeTracker.h"

namespace passlens {

/// The instructions that are new or compute something else, in order.
std::vector<Instruction *> rewrittenInstructions(const Change &C);

/// The first few differences, as what follows a pass's name: "swapped the
/// operands of %sum".
Mismatch describeChange(const Change &C);

/// Nothing, if the same edges are reachable as before.
MaybeMismatch describeCFGChange(const Change &C);

} // namespace passlens

#endif
