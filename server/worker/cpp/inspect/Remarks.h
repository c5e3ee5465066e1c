// Collects optimisation remarks, and finds the part of the input that each is
// about.

#ifndef PASSLENS_INSPECT_REMARKS_H
#define PASSLENS_INSPECT_REMARKS_H

#include "inspect/SyntheticLines.h"
#include "trace/Tracer.h"

namespace passlens {

/// From now on, sends each remark on code that comes from these functions.
void collectRemarks(Tracer &Trace, ArrayRef<Function *> Followed);

} // namespace passlens

#endif
