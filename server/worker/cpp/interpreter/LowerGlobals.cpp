// Lowers types, literal constants and global variables, and keeps the symbols.

#include "compat/Semantics.h"
#include "interpreter/Lower.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"

namespace passlens::interp {

static constexpr unsigned MaxLanes = 1024, MaxIntegerBits = 4096;
static constexpr uint64_t MaxInitializerSize = 1 << 20;

Lowering::Lowering(const Module &M, const TargetLibraryInfoImpl &Library)
    : M(M), Layout(M.getDataLayout()), Library(Library) {
  Triple Target(M.getTargetTriple());
  if (Target.isAMDGPU() || Target.isNVPTX())
    Facts.ConstantAddressSpaces = {4, 6, 101};
  cl::Option *Width = cl::getRegisteredOptions().lookup("force-vector-width");
  MayReorderFloats = Width && Width->getNumOccurrences();
  Facts.IsBigEndian = Layout.isBigEndian();
}

void Lowering::flatten(Type *T, uint64_t Offset, ValueType &Out) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    for (auto [Index, Member] : enumerate(Struct->elements())) {
      uint64_t Inner = !Struct->isSized() ? 0
                                          : Layout.getStructLayout(Struct)
                                                ->getElementOffset(Index)
                                                .getKnownMinValue();
      flatten(Member, Offset + Inner, Out);
    }
    return;
  }
  if (auto *Array = dyn_cast<ArrayType>(T)) {
    Type *Element = Array->getElementType();
    Out.IsSupported &= Array->getNumElements() <= MaxLanes && Array->isSized();
    if (Array->isEmptyTy())
      return;
    for (uint64_t I = 0; Out.IsSupported && I < Array->getNumElements(); ++I)
      flatten(Element,
              Offset + I * Layout.getTypeAllocSize(Element).getKnownMinValue(),
              Out);
    return;
  }

  Type *Element = T->getScalarType();
  ScalarType Scalar;
  if (Element->isPointerTy()) {
    Scalar.AddressSpace = Element->getPointerAddressSpace();
    Scalar.Bits = Layout.getPointerSizeInBits(Scalar.AddressSpace);
    Scalar.IndexBits = Layout.getIndexSizeInBits(Scalar.AddressSpace);
    Facts.HasAddressSpaces |= Scalar.AddressSpace != 0;
    if (Scalar.IndexBits < 32 || Scalar.Bits > 64)
      Out.IsSupported = false;
    else
      Facts.NarrowestPointer =
          std::min(Facts.NarrowestPointer, Scalar.IndexBits);
  } else if (Element->isIntegerTy() ||
             (Element->isFloatingPointTy() && !Element->isPPC_FP128Ty())) {
    Scalar.Bits = Element->getPrimitiveSizeInBits().getFixedValue();
    if (Element->isFloatingPointTy())
      Scalar.Semantics = &Element->getFltSemantics();
  } else {
    Out.IsSupported = false;
  }
  auto *Vector = dyn_cast<VectorType>(T);
  ElementCount Count =
      Vector ? Vector->getElementCount() : ElementCount::getFixed(1);
  Out.Fields.push_back(
      {Scalar, Count.getKnownMinValue(), Count.isScalable(), Offset});
  Out.IsScalable |= Count.isScalable();
  Facts.HasScalableVectors |= Count.isScalable();
  Out.IsSupported &= Scalar.Bits <= MaxIntegerBits &&
                     Count.getKnownMinValue() <= MaxLanes &&
                     Out.Fields.size() <= MaxLanes;
}

const ValueType *Lowering::type(Type *T) {
  std::unique_ptr<ValueType> &Known = Types[T];
  if (!Known) {
    Known = std::make_unique<ValueType>();
    Known->IR = T;
    if (!T->isVoidTy())
      flatten(T, 0, *Known);
    if (T->isSized())
      Known->MinStoreSize = Layout.getTypeStoreSize(T).getKnownMinValue();
    Known->IsSupported &= Known->lanes(1) <= MaxLanes;
  }
  return Known.get();
}

bool Lowering::appendLiteral(const Constant &C, Lanes &Out) {
  const ValueType *T = type(C.getType());
  if (!T->IsSupported || T->IsScalable)
    return false;
  if (isa<UndefValue>(C) || C.isNullValue()) {
    State Is = isa<PoisonValue>(C)  ? State::Poison
               : isa<UndefValue>(C) ? State::Undef
                                    : State::Defined;
    for (const Field &F : T->Fields)
      Out.append(F.MinLanes, Lane(F.Element.Bits, Is));
  } else if (auto *Vector = dyn_cast<FixedVectorType>(C.getType())) {
    for (unsigned I = 0; I < Vector->getNumElements(); ++I) {
      const Constant *Element = C.getAggregateElement(I);
      if (!Element || !appendLiteral(*Element, Out))
        return false;
    }
  } else if (C.getType()->isAggregateType()) {
    for (unsigned I = 0; const Constant *Member = C.getAggregateElement(I); ++I)
      if (!appendLiteral(*Member, Out))
        return false;
  } else if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    Out.emplace_back(Integer->getValue());
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    Out.emplace_back(Float->getValueAPF().bitcastToAPInt());
  } else {
    return false;
  }
  return true;
}

std::optional<Lanes> Lowering::literal(const Constant &C) {
  Lanes Value;
  return appendLiteral(C, Value) ? std::optional(Value) : std::nullopt;
}

SymbolId Lowering::symbol(const GlobalValue &G) {
  SymbolId Next = SymbolNames.size();
  SymbolId Found =
      G.hasName() ? NamedSymbols.try_emplace(G.getName(), Next).first->second
                  : UnnamedSymbols.try_emplace(&G, Next).first->second;
  if (Found == Next) {
    std::string Name;
    raw_string_ostream OS(Name);
    G.printAsOperand(OS, /*PrintType=*/false);
    SymbolNames.push_back(Strings.save(Name));
  }
  return Found;
}

SymbolId Lowering::use(const GlobalValue &G, LoweredGlobal &User) {
  SymbolId Symbol = symbol(G);
  if (!is_contained(ArrayRef(User.Uses).take_back(16), Symbol)) {
    User.Uses.push_back(Symbol);
    Pending.push_back(cast<GlobalObject>(&G));
  }
  return Symbol;
}

void Lowering::writeInitializer(const Constant &C, uint64_t Offset,
                                LoweredGlobal &Out) {
  Type *T = C.getType();
  uint64_t Size = Layout.getTypeStoreSize(T).getKnownMinValue();
  auto Fill = [&](State Is) { std::fill_n(&Out.States[Offset], Size, Is); };
  auto WriteInteger = [&](const APInt &Value, uint64_t At) {
    unsigned Count = Value.getBitWidth() / 8;
    for (unsigned I = 0; I < Count; ++I) {
      uint64_t Byte = At + (Facts.IsBigEndian ? Count - 1 - I : I);
      Out.Bytes[Byte] = Value.extractBitsAsZExtValue(8, I * 8);
      Out.States[Byte] = State::Defined;
    }
  };
  if (Size == 0)
    return;
  if (isa<UndefValue>(C))
    return Fill(isa<PoisonValue>(C) ? State::Poison : State::Undef);
  if (C.isNullValue())
    return Fill(State::Defined);
  if (const auto *Data = dyn_cast<ConstantDataSequential>(&C);
      Data && Data->getElementType()->isIntegerTy()) {
    uint64_t Stride =
        T->isVectorTy()
            ? Data->getElementByteSize()
            : Layout.getTypeAllocSize(Data->getElementType()).getFixedValue();
    for (uint64_t I = 0; I < Data->getNumElements(); ++I)
      WriteInteger(Data->getElementAsAPInt(I), Offset + I * Stride);
    return;
  }
  if (T->isAggregateType()) {
    auto *Struct = dyn_cast<StructType>(T);
    for (unsigned I = 0; const Constant *Member = C.getAggregateElement(I); ++I)
      writeInitializer(
          *Member,
          Offset + (Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                           : I * Layout.getTypeAllocSize(Member->getType()))
                       .getFixedValue(),
          Out);
    return;
  }

  Fill(State::Unknown);
  if (std::optional<Lanes> Value = literal(C)) {
    // A lone integer such as an i1 is padded with zeros, as a store pads it.
    unsigned Bits = Value->size() == 1 ? Size * 8 : Value->front().width();
    for (auto [Index, Element] : enumerate(*Value))
      if (Bits % 8 == 0 && Element.isDefined())
        WriteInteger(Element.Bits.zext(Bits), Offset + Index * Bits / 8);
  } else if (T->isPointerTy() && type(T)->IsSupported) {
    APInt Addend(Layout.getIndexTypeSizeInBits(T), 0);
    const llvm::Value *Base = C.stripAndAccumulateConstantOffsets(
        Layout, Addend, /*AllowNonInbounds=*/true);
    if (isa<Function, GlobalVariable>(Base) && Base->getType() == T)
      Out.Relocations[Offset] = {use(*cast<GlobalObject>(Base), Out),
                                 Addend.getSExtValue(), unsigned(Size)};
  }
}

void Lowering::lowerVariable(const GlobalVariable &V, LoweredGlobal &Out) {
  Out.IsConstant = V.isConstant();
  Out.IsDefined = V.hasDefinitiveInitializer();
  Type *Content = V.getValueType();
  if (Content->isSized())
    Out.Size = Layout.getTypeAllocSize(Content).getKnownMinValue();
  Out.Alignment = V.getPointerAlignment(Layout).value();
  if (V.isAbsoluteSymbolRef())
    Out.Unsupported = "an absolute symbol";
  if (Out.IsDefined && !V.getInitializer()->isNullValue()) {
    if (Out.Size > MaxInitializerSize) {
      Out.Unsupported = "a very large initializer";
    } else {
      Out.Bytes.resize(Out.Size);
      Out.States.resize(Out.Size, State::Undef);
      writeInitializer(*V.getInitializer(), 0, Out);
    }
  }
  hash_code Hash =
      hash_combine(Out.IsConstant, Out.Size, Out.Alignment,
                   hash_combine_range(Out.Bytes.begin(), Out.Bytes.end()),
                   hash_combine_range(Out.States.begin(), Out.States.end()));
  for (const auto &[Offset, Address] : Out.Relocations)
    Hash = hash_combine(Hash, Offset, Address.Symbol, Address.Addend);
  Out.Hash = Hash;
}

void Lowering::update(Program &P, const GlobalObject &Root) {
  P.Facts = &Facts;
  Pending = {&Root};
  for (bool IsRoot = true; !Pending.empty(); IsRoot = false) {
    const GlobalObject *G = Pending.pop_back_val();
    SymbolId Symbol = symbol(*G);
    const LoweredGlobal *Known = P.find(Symbol);
    // A pass may have replaced a function by one with the same name.
    const auto *F = dyn_cast<Function>(G);
    if (Known && !IsRoot && (!F || Known->Signature == F->getFunctionType()))
      continue;

    auto Lowered = std::make_shared<LoweredGlobal>();
    Lowered->Name = SymbolNames[Symbol];
    Lowered->IsLocal = G->hasLocalLinkage();
    Lowered->HasUnnamedAddress = G->hasGlobalUnnamedAddr();
    Lowered->AddressSpace = G->getAddressSpace();
    if (F)
      lowerFunction(*F, *Lowered);
    else
      lowerVariable(*cast<GlobalVariable>(G), *Lowered);
    Lowered->Hash =
        hash_combine(Lowered->Hash, Lowered->IsLocal, Lowered->IsDefined,
                     Lowered->HasUnnamedAddress);
    if (P.Globals.size() <= size_t(Symbol))
      P.Globals.resize(Symbol + 1);
    if (!Known || Known->Hash != Lowered->Hash)
      P.Globals[Symbol] = std::move(Lowered);
  }
}

Program Lowering::lowerModule(const Program &Earlier) {
  Program P;
  P.Facts = &Facts;
  P.HasConstructors = M.getNamedGlobal("llvm.global_ctors");
  for (const GlobalObject &G : M.global_objects())
    if (isa<Function, GlobalVariable>(G) && !P.find(symbol(G)))
      update(P, G);
  for (auto [Symbol, Lowered] : enumerate(P.Globals))
    if (const LoweredGlobal *Old = Earlier.find(Symbol))
      if (Lowered && Lowered->Hash == Old->Hash)
        Lowered = Earlier.Globals[Symbol];
  return P;
}

} // namespace passlens::interp
