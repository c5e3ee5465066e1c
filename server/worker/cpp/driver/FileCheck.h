// Runs LLVM's FileCheck library as the FileCheck program does.

#ifndef PASSLENS_DRIVER_FILECHECK_H
#define PASSLENS_DRIVER_FILECHECK_H

#include "llvm/Support/JSON.h"

namespace passlens {

void runFileCheck(const llvm::json::Object &Fields, llvm::StringRef Input);

/// Returns false if LLVM has neither FileCheck's library nor its source.
bool hasFileCheck();

} // namespace passlens

#endif
