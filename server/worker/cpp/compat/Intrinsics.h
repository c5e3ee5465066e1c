// Lists LLVM's intrinsics with their signatures, for the catalogue.

#ifndef PASSLENS_COMPAT_INTRINSICS_H
#define PASSLENS_COMPAT_INTRINSICS_H

#include "compat/LLVM.h"
#include "llvm/Support/JSON.h"

namespace passlens {

/// As the protocol's `Intrinsics`, with those of T's architecture.
json::Object listIntrinsics(const Triple &T);

} // namespace passlens

#endif
