// Lowers the instructions and constant expressions of a function.
//
// The immediates of an operation are as follows.
//   Branch         the first operation of each successor
//   Switch         the same, with the default first
//   Phi            the terminator of each incoming block
//   GEP            for each index, its scale and whether that is scalable
//   Shuffle        the mask
//   ExtractValue,  the number of lanes before the member, first those of fixed
//   InsertValue    and then those of scalable vectors
//   Alloca         the size, whether that is scalable, the alignment, and
//                  whether a lifetime marker starts the object's life
//   Load, Store,   the alignment
//   AtomicRMW, CmpXchg
//   LandingPad     whether the pad is entered for an exception of any type
//   Call           the fields that CallImmediate names

#include "compat/IR.h"
#include "compat/Semantics.h"
#include "interpreter/Lower.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

namespace passlens::interp {

class FunctionLowering {
public:
  FunctionLowering(Lowering &Module, LoweredGlobal &Out)
      : Module(Module), Out(Out) {}
  void lower(const Function &F);

private:
  unsigned operand(const Value &V);
  Op lowerConstant(const Constant &C);
  void lowerOperator(const Operator &I, Op &O);
  void lowerInstruction(const Instruction &I, Op &O);
  void lowerGEP(const GEPOperator &GEP, Op &O);
  void lowerMember(Type *Aggregate, ArrayRef<unsigned> Indices, Op &O);
  void lowerCall(const CallBase &Call, Op &O);
  void lowerAssumption(const OperandBundleUse &Bundle, Op &O);
  void reject(Op &O, const Twine &What);
  void rejectUnsupportedTypes(const User &U, Op &O);

  Lowering &Module;
  LoweredGlobal &Out;
  DenseMap<const Value *, unsigned> Registers;
  DenseMap<const BasicBlock *, unsigned> Terminators;
};

static unsigned flagsOf(const Operator &I) {
  unsigned Flags = 0;
  auto Add = [&](bool IsSet, Flag F) { Flags |= IsSet ? unsigned(F) : 0; };
  auto AddWrapping = [&](const auto *Wrapping) {
    Add(Wrapping && Wrapping->hasNoUnsignedWrap(), NUW);
    Add(Wrapping && Wrapping->hasNoSignedWrap(), NSW);
  };
  AddWrapping(dyn_cast<OverflowingBinaryOperator>(&I));
  AddWrapping(dyn_cast<TruncInst>(&I));
  if (const auto *Division = dyn_cast<PossiblyExactOperator>(&I))
    Add(Division->isExact(), Exact);
  if (const auto *Or = dyn_cast<PossiblyDisjointInst>(&I))
    Add(Or->isDisjoint(), Disjoint);
  if (const auto *Cast = dyn_cast<PossiblyNonNegInst>(&I))
    Add(Cast->hasNonNeg(), NonNegative);
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    Add(compat::hasSameSign(*Compare), SameSign);
  if (const auto *Math = dyn_cast<FPMathOperator>(&I)) {
    Add(Math->hasNoNaNs(), NoNaNs);
    Add(Math->hasNoInfs(), NoInfs);
    Add(Math->hasNoSignedZeros(), NoSignedZeros);
    Add(Math->hasAllowReassoc() || Math->hasAllowContract() ||
            Math->hasAllowReciprocal() || Math->hasApproxFunc(),
        Approximate);
  }
  return Flags;
}

/// Returns the operation of an opcode whose operands are all that it needs.
static Operation operationOf(unsigned Opcode) {
  switch (Opcode) {
#define SAME(Name)                                                             \
  case Instruction::Name:                                                      \
    return Operation::Name;
    // clang-format off
  SAME(Add) SAME(Sub) SAME(Mul) SAME(UDiv) SAME(SDiv) SAME(URem) SAME(SRem)
  SAME(Shl) SAME(LShr) SAME(AShr) SAME(And) SAME(Or) SAME(Xor) SAME(ICmp)
  SAME(Trunc) SAME(ZExt) SAME(SExt) SAME(FAdd) SAME(FSub) SAME(FMul) SAME(FDiv)
  SAME(FRem) SAME(FNeg) SAME(FCmp) SAME(SIToFP) SAME(UIToFP) SAME(FPToSI)
  SAME(FPToUI) SAME(Select) SAME(Freeze) SAME(BitCast) SAME(PtrToInt)
  SAME(IntToPtr) SAME(ExtractElement) SAME(InsertElement) SAME(ExtractValue)
  SAME(InsertValue) SAME(Alloca) SAME(Load) SAME(Store) SAME(AtomicRMW)
  SAME(AddrSpaceCast) SAME(Resume) SAME(Unreachable)
    // clang-format on
#undef SAME
                                          case Instruction::FPExt:
  case Instruction::FPTrunc:
    return Operation::FPCast;
  case Instruction::Ret:
    return Operation::Return;
  case Instruction::PHI:
    return Operation::Phi;
  case Instruction::GetElementPtr:
    return Operation::GEP;
  case Instruction::ShuffleVector:
    return Operation::Shuffle;
  case Instruction::AtomicCmpXchg:
    return Operation::CmpXchg;
  case Instruction::Fence:
    return Operation::Nothing;
    default : return StringRef(Instruction::getOpcodeName(Opcode)) ==
            "ptrtoaddr"
        ? Operation::PtrToInt
        : Operation::Unsupported;
  }
}

void FunctionLowering::reject(Op &O, const Twine &What) {
  if (O.Code != Operation::Unsupported)
    O.Text = Module.Strings.save(What);
  O.Code = Operation::Unsupported;
}

void FunctionLowering::rejectUnsupportedTypes(const User &U, Op &O) {
  auto Check = [&](Type *T) {
    if (T->isLabelTy() || T->isMetadataTy() || Module.type(T)->IsSupported)
      return;
    std::string Name;
    raw_string_ostream OS(Name);
    T->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
    reject(O, "the type `" + Name + "`");
  };
  Check(U.getType());
  for (const Value *Operand : U.operand_values())
    if (!isa<Function>(Operand))
      Check(Operand->getType());
}

unsigned FunctionLowering::operand(const Value &V) {
  if (auto Known = Registers.find(&V); Known != Registers.end())
    return Known->second;
  Op Lowered;
  if (const auto *C = dyn_cast<Constant>(&V)) {
    Lowered = lowerConstant(*C);
  } else {
    // Only intrinsics that do not look at them take metadata.
    Lowered.Code = Operation::Literal;
    Lowered.Type = Module.type(Type::getVoidTy(V.getContext()));
  }
  Out.Ops.push_back(std::move(Lowered));
  return Registers[&V] = Out.Ops.size() - 1;
}

Op FunctionLowering::lowerConstant(const Constant &C) {
  if (const auto *Alias = dyn_cast<GlobalAlias>(&C))
    if (!Alias->isInterposable())
      return lowerConstant(*Alias->getAliasee());
  Op O;
  O.Type = Module.type(C.getType());
  if (!O.Type->IsSupported) {
    rejectUnsupportedTypes(C, O);
  } else if (Module.appendLiteral(C, O.Constant)) {
    O.Code = Operation::Literal;
  } else if (isa<Function, GlobalVariable>(C)) {
    O.Code = Operation::GlobalAddress;
    O.Symbol = Module.use(cast<GlobalObject>(C), Out);
  } else if (O.Type->IsScalable &&
             (isa<UndefValue, ConstantAggregateZero>(C) ||
              (C.getType()->isVectorTy() && C.getSplatValue()))) {
    O.Code = Operation::Splat;
    for (const Field &F : O.Type->Fields)
      O.Constant.emplace_back(F.Element.Bits,
                              isa<PoisonValue>(C)  ? State::Poison
                              : isa<UndefValue>(C) ? State::Undef
                                                   : State::Defined);
    if (!isa<UndefValue, ConstantAggregateZero>(C))
      O.Operands = {operand(*C.getSplatValue())};
  } else if (isa<ConstantAggregate>(C)) {
    O.Code = Operation::Aggregate;
    for (const Value *Member : C.operand_values())
      O.Operands.push_back(operand(*Member));
  } else if (isa<ConstantExpr>(C)) {
    lowerOperator(cast<Operator>(C), O);
    rejectUnsupportedTypes(C, O);
  } else {
    reject(O, "a constant such as `blockaddress`");
  }
  return O;
}

void FunctionLowering::lowerGEP(const GEPOperator &GEP, Op &O) {
  O.Flags = (GEP.isInBounds() ? unsigned(InBounds) : 0) |
            (GEP.hasNoUnsignedSignedWrap() ? unsigned(NSW) : 0) |
            (GEP.hasNoUnsignedWrap() ? unsigned(NUW) : 0);
  const DataLayout &Layout = Module.Layout;
  unsigned Position = 1;
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP);
       ++It, ++Position) {
    TypeSize Scale = TypeSize::getFixed(0);
    if (StructType *Struct = It.getStructTypeOrNull()) {
      // A member is reached as one element whose size is the member's offset.
      uint64_t Member =
          cast<Constant>(It.getOperand())->getUniqueInteger().getZExtValue();
      Scale = Layout.getStructLayout(Struct)->getElementOffset(Member);
      O.Operands[Position] =
          operand(*ConstantInt::get(Type::getInt32Ty(GEP.getContext()), 1));
    } else {
      Scale = It.getSequentialElementStride(Layout);
    }
    O.Immediates.append(
        {int64_t(Scale.getKnownMinValue()), Scale.isScalable()});
  }
}

void FunctionLowering::lowerOperator(const Operator &I, Op &O) {
  Operation Code = operationOf(I.getOpcode());
  if (Code == Operation::Unsupported)
    return reject(O,
                  Twine("`") + Instruction::getOpcodeName(I.getOpcode()) + "`");
  O.Code = Code;
  O.Flags = flagsOf(I);
  for (const Value *Operand : I.operand_values())
    O.Operands.push_back(operand(*Operand));
  if (const auto *GEP = dyn_cast<GEPOperator>(&I))
    lowerGEP(*GEP, O);
  if (O.Code == Operation::Shuffle)
    append_range(O.Immediates,
                 isa<ConstantExpr>(I)
                     ? cast<ConstantExpr>(I).getShuffleMask()
                     : cast<ShuffleVectorInst>(I).getShuffleMask());
}

void FunctionLowering::lowerMember(Type *Aggregate, ArrayRef<unsigned> Indices,
                                   Op &O) {
  O.Immediates = {0, 0};
  if (!Module.type(Aggregate)->IsSupported)
    return;
  for (unsigned Index : Indices) {
    for (unsigned Earlier = 0; Earlier < Index; ++Earlier)
      for (const Field &F :
           Module.type(ExtractValueInst::getIndexedType(Aggregate, Earlier))
               ->Fields)
        O.Immediates[F.IsScalable] += F.MinLanes;
    Aggregate = ExtractValueInst::getIndexedType(Aggregate, Index);
  }
}

void FunctionLowering::lowerAssumption(const OperandBundleUse &Bundle, Op &O) {
  StringRef Name = Bundle.getTagName();
  if (Name == "ignore" || Name == "cold")
    return;
  auto Kind = StringSwitch<std::optional<Assumption>>(Name)
                  .Case("align", Assumption::Align)
                  .Case("nonnull", Assumption::NonNull)
                  .Case("dereferenceable", Assumption::Dereferenceable)
                  .Case("noundef", Assumption::NoUndef)
                  .Default(std::nullopt);
  if (!Kind || Bundle.Inputs.empty())
    return reject(O, "the assumption `" + Name + "`");
  O.Immediates.append({int64_t(*Kind), int64_t(O.Operands.size()),
                       int64_t(Bundle.Inputs.size())});
  for (const Use &Input : Bundle.Inputs)
    O.Operands.push_back(operand(*Input));
}

void FunctionLowering::lowerCall(const CallBase &Call, Op &O) {
  if (Call.isInlineAsm() || isa<CallBrInst>(Call))
    return reject(O, "inline assembly");
  O.Code = Operation::Call;
  O.Flags = flagsOf(cast<Operator>(Call));
  O.Signature = Call.getFunctionType();
  O.Attributes = Module.attributes(Call.getAttributes(), Call.arg_size());
  O.Immediates = {int64_t(Call.arg_size()), Call.getCallingConv(), -1, -1};
  if (const auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    O.Immediates[NormalDestination] = Registers[Invoke->getNormalDest()];
    O.Immediates[UnwindDestination] = Registers[Invoke->getUnwindDest()];
  } else if (cast<CallInst>(Call).isTailCall()) {
    O.Flags |= TailCall;
  }
  for (const Value *Argument : Call.args())
    O.Operands.push_back(operand(*Argument));
  if (const auto *Callee = dyn_cast<Function>(Call.getCalledOperand()))
    O.Symbol = Module.use(*Callee, Out);
  else
    O.Operands.push_back(operand(*Call.getCalledOperand()));

  for (unsigned I = 0; I < Call.getNumOperandBundles(); ++I) {
    OperandBundleUse Bundle = Call.getOperandBundleAt(I);
    if (isa<AssumeInst>(Call))
      lowerAssumption(Bundle, O);
    else
      reject(O, "the operand bundle `" + Bundle.getTagName() + "`");
  }
  const MDNode *Fields = Call.getMetadata(LLVMContext::MD_tbaa_struct);
  if (Fields && isa<MemIntrinsic>(Call))
    for (unsigned At = 0; At + 2 < Fields->getNumOperands(); At += 3) {
      auto *Offset =
          mdconst::dyn_extract_or_null<ConstantInt>(Fields->getOperand(At));
      auto *Size =
          mdconst::dyn_extract_or_null<ConstantInt>(Fields->getOperand(At + 1));
      AAMDNodes Access;
      Access.TBAA = dyn_cast_or_null<MDNode>(Fields->getOperand(At + 2));
      if (Offset && Size)
        O.Immediates.append({Offset->getSExtValue(), Size->getSExtValue(),
                             Module.aliasClass(Access)});
    }
  if (!O.Attributes->Unsupported.empty())
    reject(O, O.Attributes->Unsupported);
}

static Operation operationOf(const AtomicRMWInst &RMW) {
  return StringSwitch<Operation>(
             AtomicRMWInst::getOperationName(RMW.getOperation()))
      .Case("xchg", Operation::Identity)
      .Case("add", Operation::Add)
      .Case("sub", Operation::Sub)
      .Case("and", Operation::And)
      .Case("or", Operation::Or)
      .Case("xor", Operation::Xor)
      .Case("min", Operation::SMin)
      .Case("max", Operation::SMax)
      .Case("umin", Operation::UMin)
      .Case("umax", Operation::UMax)
      .Case("fadd", Operation::FAdd)
      .Case("fsub", Operation::FSub)
      .Default(Operation::Unspecified);
}

static bool hasLifetimeStart(const Value &Pointer) {
  return any_of(Pointer.users(), [](const User *U) {
    if (const auto *Marker = dyn_cast<IntrinsicInst>(U))
      return Marker->getIntrinsicID() == Intrinsic::lifetime_start;
    return isa<BitCastInst, GetElementPtrInst>(U) && hasLifetimeStart(*U);
  });
}

void FunctionLowering::lowerInstruction(const Instruction &I, Op &O) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return lowerCall(*Call, O);
  if (compat::isBranch(I)) {
    O.Code = Operation::Branch;
    if (const Value *Condition = compat::branchCondition(I))
      O.Operands = {operand(*Condition)};
    for (unsigned Successor = 0; Successor < I.getNumSuccessors(); ++Successor)
      O.Immediates.push_back(Registers[I.getSuccessor(Successor)]);
    return;
  }
  if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    O.Code = Operation::Switch;
    O.Operands = {operand(*Switch->getCondition())};
    O.Immediates = {Registers[Switch->getDefaultDest()]};
    for (const auto &Case : Switch->cases()) {
      O.Constant.emplace_back(Case.getCaseValue()->getValue());
      O.Immediates.push_back(Registers[Case.getCaseSuccessor()]);
    }
    return;
  }
  if (const auto *Pad = dyn_cast<LandingPadInst>(&I)) {
    O.Code = Operation::LandingPad;
    bool CatchesAll =
        any_of(Pad->operand_values(), IsaPred<ConstantPointerNull>);
    O.Immediates = {CatchesAll || (Pad->isCleanup() && !Pad->getNumClauses())};
    return;
  }

  lowerOperator(cast<Operator>(I), O);
  if (const auto *Compare = dyn_cast<CmpInst>(&I)) {
    O.Predicate = Compare->getPredicate();
    if (I.getOperand(0)->getType()->isPtrOrPtrVectorTy())
      O.Code = Operation::ComparePointers;
  } else if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    for (const BasicBlock *From : Phi->blocks())
      O.Immediates.push_back(Terminators[From]);
  } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    lowerMember(I.getOperand(0)->getType(), Extract->getIndices(), O);
  } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    lowerMember(I.getType(), Insert->getIndices(), O);
  } else if (const auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    TypeSize Size = Module.Layout.getTypeAllocSize(Alloca->getAllocatedType());
    O.Immediates = {int64_t(Size.getKnownMinValue()), Size.isScalable(),
                    int64_t(Alloca->getAlign().value()), hasLifetimeStart(I)};
  } else if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    O.Immediates = {int64_t(Load->getAlign().value())};
  } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    O.Immediates = {int64_t(Store->getAlign().value())};
  } else if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I)) {
    O.Immediates = {int64_t(RMW->getAlign().value())};
    O.Inner = operationOf(*RMW);
  } else if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    O.Immediates = {int64_t(Exchange->getAlign().value())};
  }
}

static hash_code hashOf(const Op &O) {
  hash_code Hash = hash_combine(
      O.Code, O.Inner, O.Predicate, O.Flags, O.Type, O.Symbol, O.Class,
      O.Metadata, O.Attributes, O.Signature,
      hash_combine_range(O.Operands.begin(), O.Operands.end()),
      hash_combine_range(O.Immediates.begin(), O.Immediates.end()));
  for (const Lane &L : O.Constant)
    Hash = hash_combine(Hash, L.Bits, L.Is);
  return Hash;
}

/// A loop that asks to be vectorized allows its reductions to be reordered.
static bool asksForVectorization(const BasicBlock &Block) {
  const MDNode *Loop = Block.back().getMetadata(LLVMContext::MD_loop);
  return Loop && any_of(Loop->operands(), [](const MDOperand &Operand) {
           const auto *Hint = dyn_cast_or_null<MDTuple>(Operand.get());
           const auto *Name =
               Hint && Hint->getNumOperands()
                   ? dyn_cast_or_null<MDString>(Hint->getOperand(0).get())
                   : nullptr;
           return Name && (Name->getString() == "llvm.loop.vectorize.enable" ||
                           Name->getString() == "llvm.loop.vectorize.width");
         });
}

/// Returns whether I may be a step of a reduction or an induction.
static bool feedsPhi(const Instruction &I, unsigned Depth = 4) {
  return I.getType()->isFPOrFPVectorTy() &&
         any_of(I.users(), [&](const User *U) {
           return isa<PHINode>(U) ||
                  (Depth && feedsPhi(*cast<Instruction>(U), Depth - 1));
         });
}

void FunctionLowering::lower(const Function &F) {
  SmallVector<const Value *, 0> Values;
  for (const Argument &Parameter : F.args())
    Values.push_back(&Parameter);
  Out.NumParameters = Values.size();
  for (const BasicBlock &Block : F) {
    Registers[&Block] = Values.size();
    for (const Instruction &I : Block)
      if (!isa<DbgInfoIntrinsic>(I))
        Values.push_back(&I);
    Terminators[&Block] = Values.size() - 1;
  }
  for (auto [Register, V] : enumerate(Values))
    Registers[V] = Register;
  Out.FirstConstant = Values.size();
  Out.Ops.resize(Values.size());

  bool MayReorder = Module.MayReorderFloats || any_of(F, asksForVectorization);
  unsigned NextNumber = 0;
  const BasicBlock *Current = nullptr;
  for (auto [Register, V] : enumerate(Values)) {
    const auto *I = dyn_cast<Instruction>(V);
    if (I && std::exchange(Current, I->getParent()) != I->getParent())
      NextNumber += !Current->hasName();
    Op O;
    O.Code = Operation::Parameter;
    O.Type = Module.type(V->getType());
    if (V->hasName())
      O.Text = Module.Strings.save("%" + V->getName());
    else if (!V->getType()->isVoidTy())
      O.Text = Module.Strings.save("%" + Twine(NextNumber++));
    if (I) {
      lowerInstruction(*I, O);
      rejectUnsupportedTypes(*I, O);
      Module.readMetadata(*I, O);
      O.Flags |= Out.Attributes->MathFlags;
      if (MayReorder && feedsPhi(*I))
        O.Flags |= Approximate;
    } else if (!O.Type->IsSupported && Out.IsDefined) {
      Out.Unsupported = "the type of a parameter";
    }
    Out.Ops[Register] = std::move(O);
  }
  Out.Ops.shrink_to_fit();
  hash_code Hash =
      hash_combine(Out.Signature, Out.Attributes, Out.CallingConvention);
  for (const Op &O : Out.Ops)
    Hash = hash_combine(Hash, hashOf(O));
  Out.Hash = Hash;
}

void Lowering::lowerFunction(const Function &F, LoweredGlobal &Out) {
  Out.IsFunction = true;
  Out.HasBody = !F.isDeclaration();
  // LLVM relies on the body of an `alwaysinline` function under any linkage.
  Out.IsDefined = Out.HasBody && (!F.isInterposable() ||
                                  F.hasFnAttribute(Attribute::AlwaysInline));
  Out.AwaitsDeletion = Out.HasBody && F.isDiscardableIfUnused() &&
                       F.use_empty() && isa<UnreachableInst>(F.front().front());
  Out.Signature = F.getFunctionType();
  Out.ResultType = type(F.getReturnType());
  Out.CallingConvention = F.getCallingConv();
  Out.Attributes = attributes(F.getAttributes(), F.arg_size());
  Out.Unsupported = Out.Attributes->Unsupported;
  // LLVM assumes what these attributes promise, whatever the body does.
  if (Out.IsDefined && Out.Attributes->Flags & FunctionFlag::Allocator)
    Out.Unsupported = "the definition of an allocation function";
  Out.IsIntrinsic = F.isIntrinsic();
  StringRef Name = F.getName();
  if (Out.IsIntrinsic) {
    if (F.getIntrinsicID())
      Name = Intrinsic::getBaseName(F.getIntrinsicID());
    Out.Builtin = intrinsicNamed(Name);
    Facts.HasScalableVectors |= Out.Builtin.Code == Operation::VScale;
  } else if (compat::isLibraryFunction(Library, F)) {
    // A pass may take the library's meaning or the body, and they can differ.
    Out.Builtin = F.isDeclaration() ? libraryFunctionNamed(Name)
                                    : Opcode{Operation::Unsupported};
  }
  if (Out.Builtin.Code == Operation::Unsupported && F.isDeclaration())
    Out.Unsupported = Strings.save("`" + Name + "`");
  else if (F.hasMetadata(LLVMContext::MD_callback))
    Out.Unsupported = "the metadata `!callback`";
  FunctionLowering(*this, Out).lower(F);
}

} // namespace passlens::interp
