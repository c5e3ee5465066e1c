// Reads the parts of an opcode's description that differ between LLVMs.

#ifndef PASSLENS_COMPAT_INSTRINFO_H
#define PASSLENS_COMPAT_INSTRINFO_H

#include "compat/LLVM.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

namespace passlens::compat {

/// Returns the ID of an operand's register class. The result is negative if the
/// operand has none, or if its class depends on the function.
int operandClassID(const TargetInstrInfo &TII, const MCOperandInfo &Operand);

} // namespace passlens::compat

#endif
