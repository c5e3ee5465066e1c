// Finds the uses of virtual registers that could have a kill flag.
//
// The machine verifier carries a register through every block that follows its
// definition, until it meets a kill flag. Most flags are missing before
// register allocation, and in a function with many blocks that is half of its
// time.

#ifndef PASSLENS_AUDIT_KILLFLAGS_H
#define PASSLENS_AUDIT_KILLFLAGS_H

#include "compat/MachineIR.h"

namespace passlens {

/// Returns the operands without a kill flag after which their register is dead
/// and is not mentioned again in the block. MF need not be valid.
std::vector<MachineOperand *> findMissingKills(MachineFunction &MF);

} // namespace passlens

#endif
