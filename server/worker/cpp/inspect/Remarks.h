// Collects optimisation remarks, and finds what each refers to in the input.

#ifndef PASSLENS_INSPECT_REMARKS_H
#define PASSLENS_INSPECT_REMARKS_H

#include "trace/SyntheticLines.h"
#include "trace/Tracer.h"

namespace passlens {

/// From now on, each remark on code from these functions is sent.
void collectRemarks(Tracer &Trace, ArrayRef<Function *> Followed);

} // namespace passlens

#endif
