// Lists a target's opcodes and registers, for hovers and completion in MIR.

#include "driver/TargetInfo.h"
#include "compat/InstrInfo.h"
#include "compat/Opt.h"
#include "process/Channel.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace passlens;

static constexpr std::pair<MCID::Flag, StringLiteral> InstrFlagNames[] = {
    {MCID::MayLoad, "mayLoad"},
    {MCID::MayStore, "mayStore"},
    {MCID::MayRaiseFPException, "mayRaiseFPException"},
    {MCID::UnmodeledSideEffects, "hasSideEffects"},
    {MCID::Terminator, "isTerminator"},
    {MCID::Branch, "isBranch"},
    {MCID::IndirectBranch, "isIndirectBranch"},
    {MCID::Barrier, "isBarrier"},
    {MCID::Return, "isReturn"},
    {MCID::EHScopeReturn, "isEHScopeReturn"},
    {MCID::Call, "isCall"},
    {MCID::Trap, "isTrap"},
    {MCID::Compare, "isCompare"},
    {MCID::MoveImm, "isMoveImm"},
    {MCID::MoveReg, "isMoveReg"},
    {MCID::Bitcast, "isBitcast"},
    {MCID::Select, "isSelect"},
    {MCID::Add, "isAdd"},
    {MCID::Commutable, "isCommutable"},
    {MCID::ConvertibleTo3Addr, "isConvertibleToThreeAddress"},
    {MCID::Predicable, "isPredicable"},
    {MCID::Rematerializable, "isReMaterializable"},
    {MCID::CheapAsAMove, "isAsCheapAsAMove"},
    {MCID::FoldableAsLoad, "canFoldAsLoad"},
    {MCID::NotDuplicable, "isNotDuplicable"},
    {MCID::Convergent, "isConvergent"},
    {MCID::DelaySlot, "hasDelaySlot"},
    {MCID::UsesCustomInserter, "usesCustomInserter"},
    {MCID::Pseudo, "isPseudo"},
    {MCID::Meta, "isMeta"},
    {MCID::PreISelOpcode, "isPreISelOpcode"}};

static json::Value operandKind(const MCOperandInfo &Operand) {
  if (Operand.isGenericType())
    return json::Object{{"generic", Operand.getGenericTypeIndex()}};
  if (Operand.isPredicate())
    return "predicate";
  switch (Operand.OperandType) {
  case MCOI::OPERAND_REGISTER:
    return "register";
  case MCOI::OPERAND_IMMEDIATE:
  case MCOI::OPERAND_GENERIC_IMM_0:
    return "immediate";
  case MCOI::OPERAND_MEMORY:
    return "memory";
  case MCOI::OPERAND_PCREL:
    return "pc_relative";
  default:
    return "other";
  }
}

template <typename RangeT>
static void writeRegisterNumbers(json::OStream &J, StringRef Key,
                                 const RangeT &Registers) {
  J.attributeArray(Key, [&] {
    for (unsigned Register : Registers)
      J.value(Register);
  });
}

static void writeOperand(json::OStream &J, const TargetInstrInfo &TII,
                         const MCInstrDesc &Desc, unsigned Index) {
  const MCOperandInfo &Operand = Desc.operands()[Index];
  J.attribute("kind", operandKind(Operand));
  if (int Class = compat::operandClassID(TII, Operand); Class >= 0)
    J.attribute("class", Class);
  if (int Tied = Desc.getOperandConstraint(Index, MCOI::TIED_TO); Tied >= 0)
    J.attribute("tied_to", Tied);
  if (Desc.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) >= 0)
    J.attribute("is_early_clobber", true);
}

/// Returns the protocol's `InstrDesc` as JSON text.
static std::string describeOpcode(const TargetInstrInfo &TII, unsigned Opcode) {
  const MCInstrDesc &Desc = TII.get(Opcode);
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS);
  J.object([&] {
    J.attributeArray("operands", [&] {
      for (unsigned I = 0; I < Desc.getNumOperands(); ++I)
        J.object([&] { writeOperand(J, TII, Desc, I); });
    });
    J.attribute("defs", Desc.getNumDefs());
    J.attribute("is_variadic", Desc.isVariadic());
    writeRegisterNumbers(J, "implicit_defs", Desc.implicit_defs());
    writeRegisterNumbers(J, "implicit_uses", Desc.implicit_uses());
    J.attributeArray("flags", [&] {
      for (const auto &[Flag, Name] : InstrFlagNames)
        if (Desc.getFlags() & (1ULL << Flag))
          J.value(Name);
    });
  });
  return Text;
}

static void writeOpcodes(json::OStream &J, const TargetInstrInfo &TII) {
  StringMap<unsigned> Indices;
  std::vector<StringRef> Descriptions;
  J.attributeArray("opcodes", [&] {
    for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode) {
      auto [Entry, IsNew] =
          Indices.try_emplace(describeOpcode(TII, Opcode), Indices.size());
      if (IsNew)
        Descriptions.push_back(Entry->getKey());
      J.value(json::Array{TII.getName(Opcode), Entry->getValue()});
    }
  });
  J.attributeArray("descriptions", [&] {
    for (StringRef Description : Descriptions)
      J.rawValue(Description);
  });
}

static void writeRegisters(json::OStream &J, const TargetRegisterInfo &TRI) {
  J.attributeArray("registers", [&] {
    J.value(json::Object{{"name", "noreg"}, {"subregisters", json::Array()}});
    for (unsigned Register = 1; Register < TRI.getNumRegs(); ++Register)
      J.object([&] {
        J.attribute("name", StringRef(TRI.getName(Register)).lower());
        writeRegisterNumbers(J, "subregisters", TRI.subregs(Register));
      });
  });
  J.attributeArray("classes", [&] {
    for (unsigned ID = 0; ID < TRI.getNumRegClasses(); ++ID)
      J.object([&] {
        const auto *Class = TRI.getRegClass(ID);
        J.attribute("name", StringRef(TRI.getRegClassName(Class)).lower());
        J.attribute("bits", TRI.getRegSizeInBits(*Class).getKnownMinValue());
        J.attribute("is_allocatable", Class->isAllocatable());
        writeRegisterNumbers(J, "members", *Class);
      });
  });
}

static void writeSubregisterIndices(json::OStream &J,
                                    const TargetRegisterInfo &TRI) {
  // TableGen writes -1 for an unknown size or offset, in 16 or 32 bits.
  auto IfKnown = [](unsigned Bits) -> json::Value {
    return Bits < UINT16_MAX ? json::Value(Bits) : nullptr;
  };
  J.attributeArray("subregister_indices", [&] {
    for (unsigned Index = 1; Index < TRI.getNumSubRegIndices(); ++Index)
      J.value(json::Object{{"name", TRI.getSubRegIndexName(Index)},
                           {"bits", IfKnown(TRI.getSubRegIdxSize(Index))},
                           {"offset", IfKnown(TRI.getSubRegIdxOffset(Index))}});
  });
}

static void writeBanks(json::OStream &J, const TargetSubtargetInfo &STI) {
  const RegisterBankInfo *Banks = STI.getRegBankInfo();
  const TargetRegisterInfo &TRI = *STI.getRegisterInfo();
  J.attributeArray("banks", [&] {
    for (unsigned I = 0; Banks && I < Banks->getNumRegBanks(); ++I) {
      const RegisterBank &Bank = Banks->getRegBank(I);
      json::Array Classes;
      for (unsigned ID = 0; ID < TRI.getNumRegClasses(); ++ID)
        if (Bank.covers(*TRI.getRegClass(ID)))
          Classes.push_back(ID);
      J.value(json::Object{{"name", StringRef(Bank.getName()).lower()},
                           {"classes", std::move(Classes)}});
    }
  });
}

void passlens::sendTargetInfo(const json::Object &Request) {
  std::string Name = stringField(Request, "triple"), Problem;
  Triple T(Name.empty() ? sys::getDefaultTargetTriple()
                        : Triple::normalize(Name));
  // This also sets the triple's architecture to that of -march.
  if (!TargetRegistry::lookupTarget(stringField(Request, "arch"), T, Problem))
    reject("target", Problem);
  auto TM = compat::createTargetMachine(T, CodeGenOptLevel::Default);
  if (!TM)
    reject("target", toString(TM.takeError()));

  // Only a function has a subtarget.
  LLVMContext Context;
  Module M("", Context);
  compat::setTriple(M, T.str());
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, "f", M);
  if (std::string CPU = stringField(Request, "cpu"); !CPU.empty())
    F->addFnAttr("target-cpu",
                 CPU == "native" ? sys::getHostCPUName() : StringRef(CPU));
  const TargetSubtargetInfo *STI = (*TM)->getSubtargetImpl(*F);
  if (!STI || !STI->getInstrInfo() || !STI->getRegisterInfo())
    reject("target", T.str() + " has no machine instructions");

  sendStreamed("target_info", [&](json::OStream &J) {
    J.object([&] {
      writeOpcodes(J, *STI->getInstrInfo());
      writeRegisters(J, *STI->getRegisterInfo());
      writeSubregisterIndices(J, *STI->getRegisterInfo());
      writeBanks(J, *STI);
    });
  });
}
