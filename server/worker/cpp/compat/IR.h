// Reads the parts of the IR and of remarks that are private or vary by version.

#ifndef PASSLENS_COMPAT_IR_H
#define PASSLENS_COMPAT_IR_H

#include "compat/LLVM.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace passlens::compat {

/// Returns the bits that hold an alignment, a predicate or the like.
unsigned subclassData(const Instruction &I);
const MDNode *locationOf(const DbgRecord &Record);
/// Returns whether V is a `br`, with or without a condition.
bool isBranch(const Value &V);
/// Returns null unless V is a `br` with a condition.
const Value *branchCondition(const Value &V);
/// Returns all of the module's `module asm`.
std::string moduleAssembly(const Module &M);
/// Returns the next handle that watches the same value, or null.
const ValueHandleBase *nextHandle(const ValueHandleBase &Handle);
/// Returns how many of the remark's arguments LLVM prints.
size_t printedArguments(const DiagnosticInfoOptimizationBase &Remark);

} // namespace passlens::compat

#endif
