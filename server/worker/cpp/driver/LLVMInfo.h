// Lists LLVM's passes, flags and intrinsics, and parses pipelines.

#ifndef PASSLENS_DRIVER_LLVMINFO_H
#define PASSLENS_DRIVER_LLVMINFO_H

#include "driver/LoadedModule.h"

namespace passlens {

void sendLLVMInfo(LoadedModule &S);
void sendParsedPipelines(LoadedModule &S, ArrayRef<std::string> Texts);

} // namespace passlens

#endif
