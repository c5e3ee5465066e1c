// Calls the parsing callbacks that plugins have registered, without LLVM's own
// parser, which takes a hundred times as long to refuse a name.

#ifndef PASSLENS_COMPAT_PARSINGCALLBACKS_H
#define PASSLENS_COMPAT_PARSINGCALLBACKS_H

#include "compat/LLVM.h"

namespace passlens::compat {

/// Returns whether a callback accepted Name, and so added its passes to PM.
bool parseByCallbacks(PassBuilder &PB, StringRef Name, ModulePassManager &PM);
bool parseByCallbacks(PassBuilder &PB, StringRef Name, CGSCCPassManager &PM);
bool parseByCallbacks(PassBuilder &PB, StringRef Name, FunctionPassManager &PM);
bool parseByCallbacks(PassBuilder &PB, StringRef Name, LoopPassManager &PM);

} // namespace passlens::compat

#endif
