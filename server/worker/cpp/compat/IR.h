// Reads the parts of the IR and of remarks that are private or vary by version.

#ifndef PASSLENS_COMPAT_IR_H
#define PASSLENS_COMPAT_IR_H

#include "compat/LLVM.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace passlens::compat {

/// Returns the bits that hold an alignment, a predicate or the like.
inline unsigned subclassData(const Value &V) {
  struct Derived : Value {
    using Value::getSubclassDataFromValue;
  };
  return (V.*&Derived::getSubclassDataFromValue)();
}
/// Returns the memory of the hash table of F's local names. It holds the hash
/// of each name, and is far quicker to read than the names themselves.
ArrayRef<uint8_t> nameTable(const Function &F);
/// Visits each value that got its name since Earlier was copied from F's name
/// table. Returns false if that cannot be told, because the table has grown.
bool forEachNamedSince(const Function &F, ArrayRef<uint8_t> Earlier,
                       function_ref<void(const Value &)> Visit);
/// Runs Work while F seems to have only these blocks, which are unreachable
/// behind a stand-in for its entry. They must not include the entry.
void withOnlyBlocks(Function &F, ArrayRef<BasicBlock *> Blocks,
                    function_ref<void()> Work);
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
