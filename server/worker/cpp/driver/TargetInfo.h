// Lists a target's opcodes and registers, for hovers and completion in MIR.

#ifndef PASSLENS_DRIVER_TARGETINFO_H
#define PASSLENS_DRIVER_TARGETINFO_H

#include "compat/LLVM.h"
#include "llvm/Support/JSON.h"

namespace passlens {

/// Answers the protocol's `TargetRequest`.
void sendTargetInfo(const json::Object &Request);

} // namespace passlens

#endif
