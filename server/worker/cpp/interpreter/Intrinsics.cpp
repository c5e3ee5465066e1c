// Runs the intrinsics that the interpreter knows.

#include "interpreter/Interpreter.h"

namespace passlens::interp {

void Interpreter::assume(Call &C) {
  static constexpr StringLiteral Reason = "breaks an assumption";
  const Op &Site = *C.Site;
  if (requireValue(C.Arguments[0][0], Reason) &&
      C.Arguments[0][0].Bits.isZero())
    undefined(Reason);
  for (size_t At = FirstTriple; At < Site.Immediates.size(); At += 3) {
    SmallVector<Lane, 3> Inputs;
    for (int I = 0; I < Site.Immediates[At + 2]; ++I)
      append_range(Inputs, operand(Site, Site.Immediates[At + 1] + I));
    // Whether an assumption about poison is undefined behavior is not settled.
    if (Inputs.empty() ||
        !all_of(Inputs, [](Lane &L) { return L.isDefined(); }))
      giveUp();
    if (stopped())
      return;
    Lane Pointer = Inputs[0];
    uint64_t Amount = Inputs.size() > 1 ? Inputs[1].Bits.getLimitedValue() : 0;
    switch (Assumption(Site.Immediates[At])) {
    case Assumption::Align:
      if (Inputs.size() > 2)
        Pointer.Bits -= Inputs[2].Bits.sextOrTrunc(Pointer.width());
      if (!isPowerOf2_64(Amount))
        giveUp();
      else if (!isAligned(Pointer, Amount))
        undefined(Reason);
      break;
    case Assumption::NonNull:
      if (Pointer.Bits.isZero())
        undefined(Reason);
      break;
    case Assumption::Dereferenceable:
      if (Amount)
        requireDereferenceable(Pointer, Amount);
      else if (IsSource)
        giveUp();
      break;
    case Assumption::NoUndef:
      break;
    }
  }
}

void Interpreter::markLifetime(Call &C) {
  const Lane &Pointer = C.Arguments.back()[0];
  if (Pointer.isPoison())
    return;
  // Up to LLVM 21 a marker has a size, and can be on any part of any object.
  Object *O =
      Pointer.isDefined() && Pointer.Object ? &object(Pointer.Object) : nullptr;
  if (!O || O->Kind != Object::Stack || offsetOf(Pointer) ||
      (C.Arguments.size() > 1 && C.Arguments[0][0].Bits.ult(O->Size)))
    return giveUp();
  O->IsLive = C.Callee->Builtin.Code == Operation::LifetimeStart;
  O->Data.fill(State::Undef);
  O->AccessesByPage.clear();
}

void Interpreter::transferMemory(Call &C) {
  const Op &Site = *C.Site;
  Operation Code = C.Callee->Builtin.Code;
  const Lane &Length = C.Arguments[2][0];
  if (!requireValue(Length, "has poison or undef as a length"))
    return;
  uint64_t Size = Length.Bits.getLimitedValue();
  // Whether a pointer must be more than poison for no bytes is not settled.
  if (!Size && IsSource && C.Arguments[0][0].isPoison())
    giveUp();
  if (!Size)
    return;
  Access From;
  if (Code != Operation::MemSet)
    From = access(C.Arguments[1][0], Size, 1, ModRefInfo::Ref, Site);
  Access To = access(C.Arguments[0][0], Size, 1, ModRefInfo::Mod, Site);
  if (stopped())
    return;
  if (IsSource)
    for (size_t At = FirstTriple; At < Site.Immediates.size(); At += 3)
      for (auto [Side, How] :
           {std::pair(From, ModRefInfo::Ref), std::pair(To, ModRefInfo::Mod)})
        if (Side && Site.Immediates[At + 2])
          recordAccess({Side.Target, Side.Offset + Site.Immediates[At]},
                       Site.Immediates[At + 1], How, Site.Immediates[At + 2]);
  if (Code == Operation::MemSet) {
    Lane Value = C.Arguments[1][0];
    if (Value.Is == State::Address)
      Value.Is = State::Unknown;
    return fillBytes(To, Size,
                     byteOfLane(Lane(Value.Bits.trunc(8), Value.Is), 0, false));
  }
  uint64_t Distance = std::abs(To.Offset - From.Offset);
  if (Code == Operation::MemCpy && To.Target == From.Target &&
      Distance < Size && (Distance || (IsSource && !C.Callee->IsIntrinsic)))
    return undefined("calls `memcpy` on bytes that overlap");
  copyBytes(To, From, Size);
}

/// Runs a masked load, store, gather or scatter.
Lanes Interpreter::accessMasked(Call &C) {
  bool Stores = C.Callee->Builtin.Code == Operation::MaskedStore;
  const Lanes &Pointers = C.Arguments[Stores];
  bool IsPredicated = C.Callee->Builtin.Flags & Predicated;
  const Lanes &Mask =
      C.Arguments[C.Arguments.size() - (Stores && !IsPredicated ? 1 : 2)];
  Lanes Value = Stores         ? C.Arguments.front()
                : IsPredicated ? filled(*C.ResultType, State::Poison)
                               : C.Arguments.back();
  const Lane &Length = C.Arguments.back()[0];
  if (IsPredicated && (!Length.isDefined() || Length.Bits.ugt(Value.size())))
    giveUp();
  size_t Count = IsPredicated ? Length.Bits.getLimitedValue() : Value.size();
  const ScalarType &Element = (Stores ? C.Types[0] : C.ResultType)->scalar();
  bool IsContiguous = !C.Types[Stores]->IR->isVectorTy();
  // From LLVM 22 on, the alignment is an attribute, which has been applied.
  uint64_t Alignment = 1;
  if (C.Arguments.size() == 4 && !IsPredicated)
    Alignment =
        std::max<uint64_t>(C.Arguments[Stores + 1][0].Bits.getZExtValue(), 1);
  if (Element.Bits % 8)
    stop(Execution::Unsupported,
         "a masked access to lanes that are no whole bytes");
  // Whether a pointer without an active lane must be valid is not settled.
  if (IsSource && IsContiguous &&
      (!Pointers[0].isDefined() || !isAligned(Pointers[0], Alignment)))
    giveUp();
  unsigned Size = Element.Bits / 8;
  for (size_t Index = 0; Index < Count && !stopped(); ++Index) {
    Lane IsActive = chosen(Mask[Index]);
    if (!IsActive.isDefined())
      giveUp();
    if (!IsActive.Bits.isOne())
      continue;
    Lane Pointer = Pointers[IsContiguous ? 0 : Index];
    Pointer.Bits += IsContiguous ? Index * Size : 0;
    Access At = access(Pointer, Size, IsContiguous ? 1 : Alignment,
                       Stores ? ModRefInfo::Mod : ModRefInfo::Ref, *C.Site);
    if (At && Stores)
      storeLane(At, Value[Index], Element.isPointer());
    else if (At)
      Value[Index] = loadLane(At, Element, Op());
  }
  return Stores ? Lanes() : Value;
}

Lanes Interpreter::callVectorIntrinsic(Call &C) {
  const Opcode &Builtin = C.Callee->Builtin;
  const ValueType &T = *C.ResultType;
  unsigned Count = T.lanes(Out.VScale);
  Values &Arguments = C.Arguments;
  charge(Count);
  Lanes Result;
  switch (Builtin.Code) {
  case Operation::StepVector:
    for (unsigned I = 0; I < Count; ++I)
      Result.emplace_back(signedInteger(T.scalar().Bits, I),
                          isUIntN(T.scalar().Bits, I) ? State::Defined
                                                      : State::Unknown);
    return Result;
  case Operation::ActiveLaneMask: {
    Lane Base = chosen(Arguments[0][0]), Limit = chosen(Arguments[1][0]);
    if (Base.isPoison() || Limit.isPoison())
      return filled(T, State::Poison);
    if (!Base.isDefined() || !Limit.isDefined() ||
        (IsSource && Limit.Bits.isZero()))
      return filled(T, State::Unknown);
    APInt Remaining = Limit.Bits.usub_sat(Base.Bits);
    for (unsigned I = 0; I < Count; ++I)
      Result.emplace_back(APInt(1, Remaining.ugt(I)));
    return Result;
  }
  case Operation::Reverse:
    return Lanes(reverse(Arguments[0]));
  case Operation::ExtractVector:
  case Operation::InsertVector: {
    bool Inserts = Builtin.Code == Operation::InsertVector;
    const ValueType &Part = Inserts ? *C.Types[1] : T;
    uint64_t Start = Arguments.back()[0].Bits.getZExtValue() *
                     (Part.IsScalable ? Out.VScale : 1);
    if (Start + Part.lanes(Out.VScale) > Arguments[0].size())
      return filled(T, State::Unknown);
    if (!Inserts)
      return Lanes(ArrayRef(Arguments[0]).slice(Start, Count));
    copy(Arguments[1], Arguments[0].begin() + Start);
    return Arguments[0];
  }
  case Operation::Interleave:
    for (unsigned I = 0; I < Count; ++I)
      Result.push_back(Arguments[I % Arguments.size()][I / Arguments.size()]);
    return Result;
  case Operation::Deinterleave:
    for (unsigned Part = 0; Part < T.Fields.size(); ++Part)
      for (unsigned I = Part; I < Count; I += T.Fields.size())
        Result.push_back(Arguments[0][I]);
    return Result;
  case Operation::Transpose:
    for (uint64_t I = 0, Columns = Arguments[2][0].Bits.getZExtValue();
         I < Count; ++I)
      Result.push_back(
          Arguments[0][I % Columns * (Count / Columns) + I / Columns]);
    return Result;
  case Operation::VectorLength: {
    const Lane &Remaining = Arguments[0][0];
    uint64_t Most = Arguments[1][0].Bits.getZExtValue() *
                    (Arguments[2][0].Bits.isOne() ? Out.VScale : 1);
    // With more elements than lanes, the hardware may take fewer than it could.
    if (!Remaining.isDefined() || (IsSource && Remaining.Bits.ugt(Most)))
      return filled(T, State::Unknown);
    return {
        signedInteger(T.scalar().Bits, Remaining.Bits.getLimitedValue(Most))};
  }
  case Operation::Merge:
    if (!Arguments[3][0].isDefined() || Arguments[3][0].Bits.ugt(Count))
      return filled(T, State::Unknown);
    Result = Arguments[2];
    for (unsigned I = 0; Arguments[3][0].Bits.ugt(I); ++I)
      if (const Lane &Condition = Arguments[0][I]; !Condition.isDefined())
        Result[I] = Lane(T.scalar().Bits, State::Unknown);
      else if (Condition.Bits.isOne())
        Result[I] = Arguments[1][I];
    return Result;
  case Operation::Reduce:
    for (const Lanes &Argument : Arguments)
      for (const Lane &L : Argument) {
        Lanes Next{L};
        Result =
            Result.empty()
                ? Next
                : lanewise({Builtin.Inner, Operation::None, 0, C.Site->Flags},
                           T, T, {&Result, &Next});
      }
    return Result;
  default:
    return accessMasked(C);
  }
}

Lanes Interpreter::callBuiltin(Call &C) {
  Opcode Builtin = C.Callee->Builtin;
  const ValueType &T = *C.ResultType;
  // A library function may be inferred to take only values that are `noundef`.
  if (!C.Callee->IsIntrinsic && IsSource)
    for (const Lanes &Argument : C.Arguments)
      if (Argument[0].Is != State::Similar)
        requireValue(Argument[0], "passes poison or undef to the C library");
  if (C.Flags & HasVariants && isLanewise(Builtin.Code)) {
    Builtin.Code = Operation::Unspecified;
    Out.CalledVariants = true;
  }
  if (stopped() || Builtin.Code == Operation::Unspecified)
    return filled(T, State::Unknown);
  SmallVector<const Lanes *, 3> Operands(make_pointer_range(C.Arguments));
  if (isLanewise(Builtin.Code)) {
    Builtin.Flags |= C.Site->Flags;
    return lanewise(Builtin, *C.Types[0], T, Operands);
  }
  if (Builtin.Code >= Operation::Malloc)
    return callLibrary(C);
  if (Builtin.Code >= Operation::StepVector)
    return callVectorIntrinsic(C);

  switch (Builtin.Code) {
  case Operation::Identity:
    return C.Arguments[0];
  case Operation::WithOverflow: {
    for (Lanes &Argument : C.Arguments)
      for (Lane &L : Argument)
        L = chosen(L);
    Lanes Result = lanewise({Builtin.Inner}, T, T, Operands);
    Builtin.Code = Builtin.Inner;
    for (auto [Index, Checked] : enumerate(lanewise(Builtin, T, T, Operands))) {
      bool IsKnown = Result[Index].isDefined() && Checked.Is <= State::Poison;
      State Is = Result[Index].isPoison() ? State::Poison : State::Unknown;
      Result.emplace_back(APInt(1, Checked.isPoison()),
                          IsKnown ? State::Defined : Is);
    }
    return Result;
  }
  case Operation::Frexp: {
    Lanes Result = filled(T, State::Unknown);
    for (auto [Index, L] : enumerate(C.Arguments[0])) {
      Lane &Fraction = Result[Index],
           &Power = Result[Result.size() / 2 + Index];
      APFloat Value(*T.scalar().Semantics, L.Bits);
      int Exponent;
      if (L.isPoison()) {
        Fraction.Is = Power.Is = State::Poison;
      } else if (L.isDefined() && (Value.isNormal() || Value.isZero())) {
        Fraction = frexp(Value, Exponent, APFloat::rmNearestTiesToEven)
                       .bitcastToAPInt();
        Power = signedInteger(Power.width(), Exponent);
      }
    }
    return Result;
  }
  case Operation::Assume:
    assume(C);
    return {};
  case Operation::LifetimeStart:
  case Operation::LifetimeEnd:
    markLifetime(C);
    return {};
  case Operation::MemCpy:
  case Operation::MemMove:
  case Operation::MemSet:
    transferMemory(C);
    return T.Fields.empty() ? Lanes() : C.Arguments[0];
  case Operation::PtrMask:
    for (auto [Pointer, Mask] : zip(C.Arguments[0], C.Arguments[1])) {
      if (Pointer.isPoison() || Mask.isPoison())
        Pointer = Lane(Pointer.width(), State::Poison);
      else if (!Pointer.isDefined() || !Mask.isDefined() ||
               (IsSource && Pointer.Object && object(Pointer.Object).IsMovable))
        Pointer = Lane(Pointer.width(), State::Unknown);
      else
        Pointer.Bits.insertBits(Pointer.Bits.trunc(Mask.width()) & Mask.Bits,
                                0);
    }
    return C.Arguments[0];
  case Operation::StackSave:
    // Nothing but `llvm.stackrestore` can use this value.
    return {Lane(signedInteger(T.scalar().Bits, Current->Allocas.size() + 1),
                 IsSource ? State::Frozen : State::Unknown)};
  case Operation::StackRestore: {
    uint64_t Saved = C.Arguments[0][0].Bits.getZExtValue();
    if (!Saved || Saved > Current->Allocas.size() + 1)
      giveUp();
    else if (IsSource)
      for (Object *Alloca : drop_begin(Current->Allocas, Saved - 1))
        Alloca->IsLive = false;
    return {};
  }
  case Operation::VScale:
    return {Lane(signedInteger(T.scalar().Bits, Out.VScale),
                 isUIntN(T.scalar().Bits, Out.VScale) ? State::Defined
                                                      : State::Unknown)};
  default:
    assert(Builtin.Code == Operation::Nothing && "the builtin is unknown");
    return filled(T, State::Unknown);
  }
}

} // namespace passlens::interp
