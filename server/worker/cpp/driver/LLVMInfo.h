// Lists LLVM's passes, flags and intrinsics, and parses pipelines.

#ifndef PASSLENS_DRIVER_LLVMINFO_H
#define PASSLENS_DRIVER_LLVMINFO_H

#include "driver/OptModule.h"

namespace passlens {

void sendLLVMInfo(OptModule &S);
void sendParsedPipelines(OptModule &S, ArrayRef<std::string> Texts);

} // namespace passlens

#endif
