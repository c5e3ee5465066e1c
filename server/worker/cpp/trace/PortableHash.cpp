// Hashes IR and machine code by names and structure, without any address.

#include "trace/PortableHash.h"
#include "compat/IR.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/xxhash.h"

using namespace passlens;

static uint64_t ofText(StringRef Text) { return xxh3_64bits(Text); }

/// Scrambles a hash, so that a sum of several does not depend on their order.
static uint64_t summand(const FastHasher &H) { return H.get() ^ H.get() >> 31; }

uint64_t PortableHasher::ofType(Type *T) {
  if (uint64_t Known = Lasting.lookup(T))
    return Known;
  FastHasher H;
  // The name of a struct does not count.
  if (auto *Struct = dyn_cast<StructType>(T))
    H(Struct->isPacked());
  else if (T->isArrayTy())
    H(T->getArrayNumElements());
  else if (auto *Signature = dyn_cast<FunctionType>(T))
    H(Signature->isVarArg());
  else
    H(ofText(to_string(*T)));
  for (Type *Inner : T->subtypes())
    H(ofType(Inner));
  return Lasting[T] = H.get();
}

uint64_t PortableHasher::ofAttributes(AttributeList List) {
  if (uint64_t Known =
          List.isEmpty() ? 1 : Lasting.lookup(List.getRawPointer()))
    return Known;
  uint64_t Sum = 0;
  for (unsigned Index : List.indexes())
    for (Attribute A : List.getAttributes(Index)) {
      std::string Text = A.getAsString();
      FastHasher H;
      // Newer versions know more kinds of memory, and spell `nocapture` anew.
      if (A.hasAttribute(Attribute::Memory))
        for (IRMemLocation Kind :
             {IRMemLocation::ArgMem, IRMemLocation::InaccessibleMem,
              IRMemLocation::Other})
          H(A.getMemoryEffects().getModRef(Kind));
      else
        H(ofText(Text == "nocapture" ? "captures(none)" : Text));
      Sum += summand(H(Index));
    }
  return Lasting[List.getRawPointer()] = Sum;
}

uint64_t PortableHasher::ofConstant(const Constant &C) {
  FastHasher H;
  H(ofType(C.getType()));
  auto AddBits = [&](const APInt &Bits) {
    for (uint64_t Word : ArrayRef(Bits.getRawData(), Bits.getNumWords()))
      H(Word);
  };
  if (isa<GlobalValue>(C)) {
    H(ofText(C.getName()));
  } else if (isa<UndefValue>(C) || C.isNullValue()) {
    H(isa<UndefValue>(C), isa<PoisonValue>(C));
  } else if (const Constant *Lane =
                 C.getType()->isVectorTy() ? C.getSplatValue() : nullptr) {
    H(ofValue(Lane));
  } else if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    AddBits(Integer->getValue());
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    AddBits(Float->getValueAPF().bitcastToAPInt());
  } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&C)) {
    H(ofText(Data->getRawDataValues()));
  } else if (!isa<BlockAddress>(C)) {
    if (const auto *Expression = dyn_cast<ConstantExpr>(&C))
      H(ofText(Expression->getOpcodeName()), C.getRawSubclassOptionalData());
    for (const Value *Operand : C.operands())
      H(ofValue(Operand));
  }
  return H.get();
}

uint64_t PortableHasher::ofValue(const Value *V) {
  if (uint64_t Known = V ? Values.lookup(V) : 1)
    return Known;
  uint64_t Hash = 1;
  if (const auto *C = dyn_cast<Constant>(V))
    Hash = ofConstant(*C);
  else if (const auto *Assembly = dyn_cast<InlineAsm>(V))
    Hash = FastHasher()(ofText(Assembly->getAsmString()),
                        ofText(Assembly->getConstraintString()))
               .get();
  else if (const auto *Wrapped = dyn_cast<MetadataAsValue>(V))
    Hash = ofMetadata(Wrapped->getMetadata(), 0);
  return Values[V] = Hash;
}

/// Metadata can have cycles, so only its first levels count.
uint64_t PortableHasher::ofMetadata(const Metadata *MD, unsigned Depth) {
  if (const auto *Text = dyn_cast_or_null<MDString>(MD))
    return ofText(Text->getString());
  if (const auto *Wrapped = dyn_cast_or_null<ValueAsMetadata>(MD))
    return ofValue(Wrapped->getValue());
  FastHasher H;
  if (const auto *Tuple = dyn_cast_or_null<MDTuple>(MD); Tuple && Depth < 2)
    for (const Metadata *Operand : Tuple->operands())
      H(Operand == Tuple ? 0 : ofMetadata(Operand, Depth + 1));
  return H.get();
}

uint64_t PortableHasher::ofAttachments(const Instruction &I) {
  uint64_t Sum = 0;
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  I.getAllMetadataOtherThanDebugLoc(Attached);
  for (auto [Kind, Node] : Attached) {
    if (Kind >= KindNames.size())
      I.getContext().getMDKindNames(KindNames);
    Sum += summand(FastHasher()(ofText(KindNames[Kind]), ofMetadata(Node, 0)));
  }
  FastHasher Debug;
  if (const DebugLoc &At = I.getDebugLoc())
    Debug(At.getLine(), At.getCol());
  for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
    Debug(ofMetadata(Record.getRawLocation(), 0));
  return Sum + Debug.get();
}

uint64_t PortableHasher::ofInstruction(const Instruction &I) {
  FastHasher H;
  H(ofType(I.getType()), I.getRawSubclassOptionalData(), ofAttachments(I));
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    H(Call->getCallingConv(),
      isa<CallInst>(I) && cast<CallInst>(I).isTailCall());
    // These have lost the operand with their size or their alignment.
    StringRef Callee = Call->getCalledOperand()->getName();
    if (Callee.starts_with("llvm.lifetime.") ||
        Callee.starts_with("llvm.masked.")) {
      for (const Value *Operand : I.operands())
        if (!isa<ConstantInt>(Operand) || Operand->getType()->isVectorTy())
          H(ofValue(Operand));
      return H.get();
    }
    H(ofAttributes(Call->getAttributes()));
  } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    H(ofValue(Switch->getCondition()), ofValue(Switch->getDefaultDest()));
    for (const auto &Case : Switch->cases())
      H(ofValue(Case.getCaseValue()), ofValue(Case.getCaseSuccessor()));
    return H.get();
  } else if (compat::isBranch(I)) {
    // The order of a branch's operands depends on the version.
    H(ofValue(compat::branchCondition(I)));
    for (const BasicBlock *To : successors(&I))
      H(ofValue(To));
    return H.get();
  } else if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    for (const BasicBlock *From : Phi->blocks())
      H(ofValue(From));
  } else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    H(ofType(Address->getSourceElementType()));
  } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
    H(ofType(Slot->getAllocatedType()), Slot->getAlign().value());
  } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    H(ofValue(Shuffle->getShuffleMaskForBitcode()));
  } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    for (unsigned Index : Extract->indices())
      H(Index);
  } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    for (unsigned Index : Insert->indices())
      H(Index);
  } else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    H(ofText(AtomicRMWInst::getOperationName(Update->getOperation())));
  } else if (isa<LoadInst, StoreInst, CmpInst>(I)) {
    H(compat::subclassData(I));
  }
  for (const Value *Operand : I.operands())
    H(ofValue(Operand));
  return H.get();
}

uint64_t PortableHasher::ofGlobal(const GlobalValue &G) {
  FastHasher H;
  H(ofType(G.getValueType()), G.getLinkage(), G.getUnnamedAddr());
  if (const auto *F = dyn_cast<Function>(&G))
    H(F->getCallingConv(), ofAttributes(F->getAttributes()));
  if (const auto *Variable = dyn_cast<GlobalVariable>(&G))
    H(Variable->isConstant(), encode(Variable->getAlign()));
  for (const Value *Operand : G.operands())
    H(ofValue(Operand));
  return H.get();
}

PortableHash PortableHasher::of(const Function &F) {
  Values.clear();
  auto Number = [&](const Value &V) {
    Values.try_emplace(&V, Values.size() + 2);
  };
  for_each(F.args(), Number);
  for (const BasicBlock &BB : F) {
    Number(BB);
    for_each(BB, Number);
  }
  FastHasher Whole, Opcodes;
  for (const Instruction &I : instructions(F)) {
    Opcodes(ofText(I.getOpcodeName()));
    Whole(ofInstruction(I));
  }
  return {Whole(ofGlobal(F), Opcodes.get()).get(), Opcodes.get(),
          F.getInstructionCount()};
}

PortableHash PortableHasher::of(const Module &M) {
  Values.clear();
  PortableHash Sum{1, 1, 0};
  for (const GlobalValue &G : M.global_values())
    if (const auto *F = dyn_cast<Function>(&G);
        !F || (F->isDeclaration() && !F->isIntrinsic())) {
      Sum.Whole += summand(FastHasher()(ofText(G.getName()), ofGlobal(G)));
      Sum.Opcodes += ofText(G.getName());
    }
  return Sum;
}

PortableHash PortableHasher::of(const MachineFunction &MF) {
  const TargetSubtargetInfo &Target = MF.getSubtarget();
  Values.clear();
  DenseMap<unsigned, unsigned> Registers;
  DenseMap<const MachineBasicBlock *, unsigned> Blocks;
  for (const MachineBasicBlock &MBB : MF)
    Blocks.try_emplace(&MBB, Blocks.size());
  auto OfOperand = [&](const MachineOperand &MO) -> uint64_t {
    if (MO.isReg() && MO.getReg().isVirtual())
      return Registers.try_emplace(MO.getReg().id(), Registers.size())
          .first->second;
    if (MO.isReg())
      return MO.getReg()
                 ? ofText(Target.getRegisterInfo()->getName(MO.getReg()))
                 : 0;
    if (MO.isImm())
      return MO.getImm();
    if (MO.isMBB())
      return Blocks.lookup(MO.getMBB());
    if (MO.isFI() || MO.isCPI() || MO.isJTI())
      return MO.getIndex();
    if (MO.isGlobal())
      return ofValue(MO.getGlobal()) + MO.getOffset();
    if (MO.isCImm() || MO.isFPImm())
      return MO.isCImm() ? ofValue(MO.getCImm()) : ofValue(MO.getFPImm());
    if (MO.isPredicate())
      return MO.getPredicate();
    return MO.isSymbol() ? ofText(MO.getSymbolName()) : 0;
  };
  FastHasher Whole, Opcodes;
  unsigned Instructions = 0;
  for (const MachineBasicBlock &MBB : MF) {
    Opcodes(0);
    for (const MachineInstr &MI : MBB.instrs()) {
      Opcodes(ofText(Target.getInstrInfo()->getName(MI.getOpcode())));
      for (const MachineOperand &MO : MI.operands())
        Whole(OfOperand(MO));
      Instructions += !MI.isDebugInstr();
    }
  }
  return {Whole(Opcodes.get()).get(), Opcodes.get(), Instructions};
}
