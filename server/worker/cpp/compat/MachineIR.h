// Prints and verifies machine functions, whose API differs between versions.

#ifndef PASSLENS_COMPAT_MACHINEIR_H
#define PASSLENS_COMPAT_MACHINEIR_H

#include "compat/LLVM.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"

namespace passlens::compat {

/// Prints the YAML document of one function.
void printMIR(raw_ostream &OS, const MachineModuleInfo &MMI,
              const MachineFunction &MF);
/// Runs the machine verifier, which prints to errs() and does not abort. It
/// also checks the analyses that are available to P, unless that is null.
void verifyMachineFunction(const MachineFunction &MF, Pass *P);
/// Returns the low-level type of a virtual register as a number.
uint64_t rawTypeOf(const MachineRegisterInfo &MRI, Register Reg);
/// Returns a register operand's register, subregister and flags as a number.
uint64_t rawRegisterOperand(const MachineOperand &MO);

} // namespace passlens::compat

#endif
