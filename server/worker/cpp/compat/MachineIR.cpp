// Prints and verifies machine functions in each version of LLVM.

#include "compat/MachineIR.h"
#include "compat/Detect.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace passlens;

void compat::printMIR(raw_ostream &OS,
                      [[maybe_unused]] const MachineModuleInfo &MMI,
                      const MachineFunction &MF) {
  firstThatCompiles(MF, ALT(llvm::printMIR(OS, MMI, It)),
                    ALT(llvm::printMIR(OS, It)));
}

void compat::verifyMachineFunction(const MachineFunction &MF, Pass *P) {
  // A pass sets this property for code that the verifier is known to reject.
  if (MF.getProperties().hasProperty(
          MachineFunctionProperties::Property::FailsVerification))
    return;
  firstThatCompiles(MF,
                    ALT(It.verify(P, nullptr, &errs(), /*AbortOnError=*/false)),
                    ALT(It.verify(P, nullptr, /*AbortOnError=*/false)));
}

uint64_t compat::rawTypeOf(const MachineRegisterInfo &MRI, Register Reg) {
  return MRI.getType(Reg).getUniqueRAWLLTData();
}

uint64_t compat::rawRegisterOperand(const MachineOperand &MO) {
  // The bit-fields and the register fill the bytes before this member.
  static_assert(offsetof(MachineOperand, ParentMI) == sizeof(uint64_t));
  uint64_t Raw;
  std::memcpy(&Raw, &MO, sizeof Raw);
  return Raw;
}
