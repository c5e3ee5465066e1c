// Reads the parts of an opcode's description that differ between LLVMs.

#include "compat/InstrInfo.h"
#include "compat/Detect.h"

using namespace passlens;

int compat::operandClassID(const TargetInstrInfo &TII,
                           const MCOperandInfo &Operand) {
  bool IsPointerClass = false;
  ifItCompiles(Operand, ALT(IsPointerClass = It.isLookupPtrRegClass()));
  int ID = Operand.RegClass;
  ifItCompiles(TII, ALT(ID = It.getOpRegClassID(Operand)));
  return IsPointerClass ? -1 : ID;
}
