// Creates objects, and computes with pointers to them.

#include "interpreter/Interpreter.h"
#include "llvm/IR/InstrTypes.h"

namespace passlens::interp {

static constexpr size_t MaxLocalObjects = 16000;
/// An object of the input grows no farther than this in either direction.
static constexpr int64_t MaxGrowth = 1 << 19;

bool isMovable(ObjectId Id, const Input &In, const Program &P,
               const ExecutionOptions &Options) {
  if (Id >= FirstLocalObject)
    return true;
  SymbolId Symbol = In.Objects[Id].Symbol;
  if (Symbol == NoSymbol || !Options.IsInterprocedural)
    return false;
  return any_of(ArrayRef{&P, Options.Counterpart}, [&](const Program *Side) {
    const LoweredGlobal *G = Side->find(Symbol);
    return !G || G->IsLocal || G->HasUnnamedAddress;
  });
}

void Interpreter::createShared(Object &O) {
  O.Address = In.addressOf(O.Id);
  O.IsMovable = isMovable(O.Id, In, P, Options);
  O.Kind = Object::FromInput;
  SymbolId Symbol = In.Objects[O.Id].Symbol;
  O.Global = P.find(Symbol);
  O.IsConstant = is_contained(P.Facts->ConstantAddressSpaces,
                              In.Objects[O.Id].AddressSpace);
  if (Symbol != NoSymbol && !O.Global)
    giveUp();
  if (const LoweredGlobal *G = O.Global) {
    O.Kind = G->IsFunction ? Object::Function : Object::Variable;
    O.Size = std::min<uint64_t>(G->Size, In.maxObjectSize());
    O.Alignment = G->Alignment;
    O.IsConstant |= G->IsConstant;
    O.MayBeLarger =
        !G->IsDefined || G->IsFunction || uint64_t(O.Size) < G->Size;
    O.MayBeFreed = false;
    if (!G->IsFunction && !G->Unsupported.empty())
      stop(Execution::Unsupported, G->Unsupported);
    // An internal variable only ever holds what the module's code puts there.
    bool StartsAsWritten = G->IsConstant || Options.IsAlone ||
                           (Options.IsInterprocedural && G->IsLocal);
    if (!G->IsDefined && O.IsMovable)
      return O.Data.fill(State::Unknown);
    if (G->IsDefined && StartsAsWritten) {
      O.Data.fillFrom(*G);
      if (P.HasConstructors && !G->IsConstant && IsSource)
        O.Data.fill(State::Unknown);
      return;
    }
  }
  O.WasWritten = LastWriteToAll >= 0 && isVisibleOutside(O) && !O.IsConstant;
  O.Data.fillFrom(In.series({O.WasWritten ? LastWriteToAll : -1, O.Id, 0}));
}

Object &Interpreter::object(ObjectId Id) {
  if (Id >= FirstLocalObject)
    return *Locals[Id - FirstLocalObject];
  if (Id >= Shared.size())
    Shared.resize(Id + 1);
  if (!Shared[Id]) {
    Shared[Id] = std::make_unique<Object>();
    Shared[Id]->Id = Id;
    createShared(*Shared[Id]);
    charge(4);
  }
  return *Shared[Id];
}

Object *Interpreter::allocate(decltype(Object::Kind) Kind, uint64_t Size,
                              uint64_t Alignment) {
  charge(4);
  uint64_t Room =
      256 * In.maxObjectSize() + In.firstLocalAddress() - NextAddress;
  if (Locals.size() == MaxLocalObjects || Size > uint64_t(In.maxObjectSize()) ||
      Size + 4 * Alignment + 64 > Room)
    giveUp();
  if (stopped())
    return nullptr;
  Object &O = *Locals.emplace_back(std::make_unique<Object>());
  O.Kind = Kind;
  O.Id = FirstLocalObject + Locals.size() - 1;
  // The object is no better aligned than it has to be.
  O.Address = alignTo(NextAddress, 2 * Alignment) + Alignment;
  O.Alignment = Alignment;
  O.Size = Size;
  O.IsMovable = true;
  NextAddress = O.Address + Size + 32;
  return &O;
}

Lane Interpreter::pointerTo(const Object &O, unsigned Width) const {
  Lane Pointer(signedInteger(Width, O.Address));
  Pointer.Object = O.Id;
  return Pointer;
}

Lane Interpreter::addressOf(SymbolId Symbol, unsigned Width) {
  const LoweredGlobal *G = P.find(Symbol);
  ObjectId Id = G ? In.objectOf(Symbol, G->AddressSpace) : 0;
  if (!Id)
    return Lane(Width, State::Unknown);
  return pointerTo(object(Id), Width);
}

int64_t Interpreter::offsetOf(const Lane &Pointer) {
  return SignExtend64(Pointer.Bits.getZExtValue() -
                          object(Pointer.Object).Address,
                      Pointer.width());
}

bool Interpreter::contains(Object &O, int64_t Begin, int64_t Size) {
  if (Size < 0 || Size > In.maxObjectSize() || Begin > In.maxObjectSize())
    return false;
  int64_t End = Begin + Size;
  if (O.Kind != Object::FromInput)
    return Begin >= 0 && End <= O.Size;
  InputObject &Bounds = In.Objects[O.Id];
  if ((IsSource || !Bounds.IsUsedBySource) && Begin >= -MaxGrowth &&
      End <= MaxGrowth && (O.IsLive || Begin >= 0)) {
    Bounds.Begin = std::min(Bounds.Begin, Begin);
    Bounds.End = std::max(Bounds.End, End);
  }
  return Begin >= Bounds.Begin && End <= Bounds.End;
}

bool Interpreter::isAligned(const Lane &Pointer, uint64_t Alignment) {
  if (Pointer.Object && IsSource) {
    const Object &O = object(Pointer.Object);
    if (O.Kind == Object::FromInput) {
      InputObject &Shared = In.Objects[O.Id];
      Shared.NeededAlignment = std::max(Shared.NeededAlignment, Alignment);
      if (Pointer.Bits.urem(Alignment))
        Shared.AligningSkew = -offsetOf(Pointer) & (Alignment - 1);
    } else if (O.Id >= FirstLocalObject && Alignment > O.Alignment) {
      return false;
    }
  }
  return (Pointer.Bits.getZExtValue() & (Alignment - 1)) == 0;
}

bool Interpreter::isNullValid(const ScalarType &T) const {
  return T.AddressSpace || any_of(Scopes, [](const Scope &S) {
           return S.Active->Flags & NullIsValid;
         });
}

/// Computes one lane of a `getelementptr`.
Lane Interpreter::offsetPointer(const Op &O, unsigned Index) {
  auto LaneOf = [&](unsigned Position) {
    const Lanes &Value = operand(O, Position);
    return chosen(Value[Value.size() == 1 ? 0 : Index]);
  };
  const ScalarType &T = O.Type->scalar();
  unsigned Width = T.IndexBits;
  Lane Result = LaneOf(0);
  bool IsPoison = Result.isPoison(), IsKnown = Result.isDefined();
  for (unsigned Position = 1; Position < O.Operands.size(); ++Position) {
    State Is = LaneOf(Position).Is;
    IsPoison |= Is == State::Poison;
    IsKnown &= Is == State::Defined;
  }
  if (IsPoison || !IsKnown)
    return Lane(T.Bits, IsPoison ? State::Poison : State::Unknown);

  Object *Base = Result.Object ? &object(Result.Object) : nullptr;
  auto IsInBounds = [&] {
    return Base && contains(*Base, offsetOf(Result), 0);
  };
  bool SignedWrap = false, UnsignedWrap = false, AddressWrap = false;
  bool IsOutOfBounds = false, StartsAtNull = Result.Bits.isZero();
  APInt Total(Width, 0);
  for (unsigned Position = 1; Position < O.Operands.size(); ++Position) {
    APInt Count = LaneOf(Position).Bits;
    SignedWrap |= !Count.isSignedIntN(Width);
    UnsignedWrap |= !Count.isIntN(Width);
    Count = Count.sextOrTrunc(Width);
    APInt Scale = signedInteger(
        Width, O.Immediates[2 * Position - 2] *
                   (O.Immediates[2 * Position - 1] ? Out.VScale : 1));
    APInt Step = Count * Scale, Address = Result.Bits.trunc(Width);
    bool Wraps[5] = {};
    if (O.Flags & NSW) {
      std::ignore = Count.smul_ov(Scale, Wraps[0]);
      std::ignore = Total.sadd_ov(Step, Wraps[1]);
      AddressWrap |= Step.isNegative() ? (Address + Step).ugt(Address)
                                       : (Address + Step).ult(Address);
    }
    if (O.Flags & NUW) {
      std::ignore = Count.umul_ov(Scale, Wraps[2]);
      std::ignore = Total.uadd_ov(Step, Wraps[3]);
      std::ignore = Address.uadd_ov(Step, Wraps[4]);
    }
    SignedWrap |= Wraps[0] || Wraps[1];
    UnsignedWrap |= Wraps[2] || Wraps[3];
    AddressWrap |= Wraps[4];
    bool ChecksBounds = O.Flags & InBounds && !Step.isZero();
    IsOutOfBounds |= ChecksBounds && !IsInBounds();
    Total += Step;
    Result.Bits.insertBits(Address + Step, 0);
    IsOutOfBounds |= ChecksBounds && !IsInBounds();
  }

  if ((O.Flags & NSW && SignedWrap) || (O.Flags & NUW && UnsignedWrap))
    return Lane(T.Bits, State::Poison);
  if (IsOutOfBounds) {
    bool BoundsAreKnown =
        Base ? !Base->MayBeLarger : StartsAtNull && !isNullValid(T);
    return Lane(T.Bits, BoundsAreKnown ? State::Poison : State::Unknown);
  }
  if (AddressWrap)
    return Lane(T.Bits, State::Poison);
  // At another address, a large offset could wrap.
  if (IsSource && Base && Base->IsMovable && O.Flags & (NUW | NSW) &&
      !IsInBounds())
    return Lane(T.Bits, State::Unknown);
  return Result;
}

Lane Interpreter::comparePointers(const Op &O, const Lane &A, const Lane &B) {
  auto Predicate = CmpInst::Predicate(O.Predicate);
  if (IsSource && A.isDefined() && B.isDefined()) {
    // Globals without a significant address may be merged.
    auto IsPlaced = [&](const Lane &L) {
      if (!L.Object)
        return true;
      const Object &Target = object(L.Object);
      return !Target.IsMovable &&
             !(Target.Global && Target.Global->HasUnnamedAddress);
    };
    auto IsInside = [&](const Lane &L, int64_t Size) {
      return L.Object && object(L.Object).IsLive &&
             contains(object(L.Object), offsetOf(L), Size);
    };
    auto IsMergeable = [&](const Lane &L) {
      return L.Object && object(L.Object).Global &&
             (object(L.Object).IsConstant || object(L.Object).MayBeLarger);
    };
    auto DiffersFrom = [&](const Lane &Movable, const Lane &Other) {
      bool IsFunction = object(Movable.Object).Kind == Object::Function;
      if (!Other.Object)
        return Other.Bits.isZero() && !isNullValid(typeOf(O, 0).scalar()) &&
               (IsInside(Movable, 1) || (IsFunction && !offsetOf(Movable)));
      return IsInside(Movable, 1) && IsInside(Other, 1) &&
             !(IsMergeable(Movable) && IsMergeable(Other));
    };
    bool IsEquality = CmpInst::isEquality(Predicate);
    bool IsKnown = IsPlaced(A) && IsPlaced(B);
    if (!IsKnown && A.Object == B.Object)
      IsKnown = IsEquality || (CmpInst::isUnsigned(Predicate) &&
                               IsInside(A, 0) && IsInside(B, 0));
    else if (!IsKnown)
      IsKnown =
          IsEquality && (IsPlaced(A) ? DiffersFrom(B, A) : DiffersFrom(A, B));
    if (!IsKnown)
      return Lane(1, State::Unknown);
  }
  Opcode Compare = O;
  Compare.Code = Operation::ICmp;
  Lanes First{A}, Second{B};
  ValueType Flag;
  Flag.Fields = {{O.Type->scalar(), 1, false, 0}};
  return lanewise(Compare, typeOf(O, 0), Flag, {&First, &Second})[0];
}

Lane Interpreter::toInteger(const Lane &Pointer, unsigned Width) {
  if (IsSource && isBasedOn(Pointer.Tag, [&](TagId Tag) {
        return !Parameters[Tag].MayReadAddress;
      }))
    giveUp();
  if (!Pointer.isDefined())
    return Lane(Width, Pointer.isPoison() ? State::Poison : State::Unknown);
  Lane Integer(Pointer.Bits.zextOrTrunc(Width));
  if (!IsSource)
    return Integer;
  if (Pointer.Object && object(Pointer.Object).IsMovable) {
    Integer.Is = Width == Pointer.width() ? State::Address : State::Frozen;
    Integer.Object = Pointer.Object;
    Integer.Tag = Pointer.Tag;
  } else if (Pointer.Object) {
    object(Pointer.Object).IsExposed = true;
  }
  return Integer;
}

Lane Interpreter::toPointer(const Lane &Integer, unsigned Width) {
  Lane Pointer = Integer;
  if (Integer.Is == State::Address && Integer.width() == Width)
    Pointer.Is = State::Defined;
  if (!Pointer.isDefined())
    return Lane(Width, Pointer.isPoison() ? State::Poison : State::Unknown);
  if (Pointer.Object && Integer.width() == Width)
    return Pointer;

  Pointer = Lane(Integer.Bits.zextOrTrunc(Width));
  uint64_t Address = Pointer.Bits.getZExtValue();
  Pointer.Tag = Address ? FromAddress : 0;
  Pointer.Object = In.objectAt(Address);
  if (!IsSource && Address >= In.firstLocalAddress() && Address < NextAddress) {
    auto After = partition_point(
        Locals, [&](const auto &O) { return O->Address <= Address; });
    Pointer.Object = After == Locals.begin() ? 0 : After[-1]->Id;
  }
  // The source may not come upon an object by guessing its address.
  if (IsSource && Pointer.Object && !object(Pointer.Object).IsExposed)
    return Lane(Width, State::Unknown);
  return Pointer;
}

} // namespace passlens::interp
