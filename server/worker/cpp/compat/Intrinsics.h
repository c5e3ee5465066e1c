// Lists LLVM's intrinsics with their signatures, for completion in IR.

#ifndef PASSLENS_COMPAT_INTRINSICS_H
#define PASSLENS_COMPAT_INTRINSICS_H

#include "compat/LLVM.h"
#include "llvm/Support/JSON.h"

namespace passlens {

/// Returns the protocol's `Intrinsics`: those that belong to no target, and
/// those of T's architecture.
json::Object listIntrinsics(const Triple &T);

} // namespace passlens

#endif
