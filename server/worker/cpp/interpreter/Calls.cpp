// Runs calls, and holds both sides of a call to its attributes.

#include "interpreter/Interpreter.h"

namespace passlens::interp {

static constexpr size_t MaxParameterTags = 30000;

SmallVector<const ValueAttributes *, 2>
Interpreter::Call::parameter(size_t Index) const {
  SmallVector<const ValueAttributes *, 2> Found;
  for (const CallAttributes *List : Attributes)
    if (const ValueAttributes *A = List->parameter(Index))
      Found.push_back(A);
  return Found;
}

SmallVector<const ValueAttributes *, 2> Interpreter::Call::result() const {
  SmallVector<const ValueAttributes *, 2> Found;
  for (const CallAttributes *List : Attributes)
    if (List->Result)
      Found.push_back(List->Result);
  if (Site && Site->Metadata)
    Found.push_back(Site->Metadata);
  return Found;
}

void Interpreter::requireDereferenceable(const Lane &Pointer, uint64_t Size) {
  static constexpr StringLiteral Reason =
      "has a pointer that is less dereferenceable than it states";
  if (!requireValue(Pointer, Reason))
    return;
  if (!Pointer.Object) {
    if (Pointer.Tag == FromAddress || isNullValid({}) ||
        P.Facts->HasAddressSpaces)
      giveUp();
    return undefined(Reason);
  }
  Object &O = object(Pointer.Object);
  bool IsLive = O.IsLive || (O.Kind == Object::Stack && !IsSource);
  if (contains(O, offsetOf(Pointer), Size) && IsLive)
    return;
  if (O.MayBeLarger)
    giveUp();
  undefined(Reason);
}

void Interpreter::applyAttributes(const ValueAttributes &A, const ValueType &T,
                                  Lanes &Value) {
  auto Restrict = [&](Lane &L, const ScalarType &Scalar) {
    bool Restricts = A.NonNull || A.Alignment > 1 || !A.Ranges.empty() ||
                     A.NoFPClass != fcNone;
    if (!Restricts || L.isPoison())
      return;
    if (Scalar.isFloat()) {
      FPClassTest Classes = classesOf(L, Scalar);
      if ((Classes & A.NoFPClass) != fcNone)
        L.Is =
            (Classes & ~A.NoFPClass) == fcNone ? State::Poison : State::Unknown;
    } else if (!L.isDefined()) {
      L = Lane(L.width(), State::Unknown);
    } else if (Scalar.isPointer()) {
      if ((A.NonNull && L.Bits.isZero()) || !isAligned(L, A.Alignment))
        L = Lane(L.width(), State::Poison);
    } else if (!A.Ranges.empty() && none_of(A.Ranges, [&](auto &Range) {
                 return Range.contains(L.Bits);
               })) {
      L = Lane(L.width(), State::Poison);
    }
  };
  Lane *Next = Value.begin();
  for (const Field &F : T.Fields)
    for (unsigned Count = F.lanes(Out.VScale); Count; --Count) {
      Lane &L = *Next++;
      Restrict(L, F.Element);
      if (A.NoUndef && (L.isPoison() || L.Is == State::Undef))
        undefined("has poison or undef where `noundef` rules it out");
      else if (A.NoUndef && L.Is == State::Unknown && IsSource)
        giveUp();
      if (!F.Element.isPointer())
        continue;
      if (A.PointeeSize && IsSource)
        requireDereferenceable(L, A.PointeeSize);
      if (A.Dereferenceable)
        requireDereferenceable(L, A.Dereferenceable);
      // LLVM does not agree with itself on whether poison counts as null here.
      if (A.DereferenceableOrNull &&
          (L.isDefined() ? !L.Bits.isZero() : IsSource))
        requireDereferenceable(L, A.DereferenceableOrNull);
    }
}

/// LLVM's inference of attributes overlooks that a `byval` argument is read.
Interpreter::Access Interpreter::accessByVal(const Lane &Pointer,
                                             uint64_t Size) {
  if (IsSource)
    return access(Pointer, Size, 1, ModRefInfo::Ref, Op());
  requireDereferenceable(Pointer, Size);
  return stopped() ? Access()
                   : Access{&object(Pointer.Object), offsetOf(Pointer)};
}

void Interpreter::enterScope(Call &C) {
  if (Parameters.size() > MaxParameterTags)
    return stop(Execution::OutOfSteps);
  Scope S{&C, 0, TagId(Parameters.size()), 0,
          Scopes.empty() ? FirstLocalObject : Scopes.back().FirstObject};
  bool SeparatesArguments = C.Memory.Arguments != C.Memory.Other;
  for (auto [Index, Argument] : enumerate(C.Arguments)) {
    if (!C.Types[Index]->IR->isPtrOrPtrVectorTy())
      continue;
    Parameter Promises{0, 0, int(Scopes.size())};
    bool IsCopied = false;
    for (const ValueAttributes *A : C.parameter(Index)) {
      Lane &Pointer = Argument[0];
      if (A->ByValSize && !std::exchange(IsCopied, true)) {
        Access From = accessByVal(Pointer, *A->ByValSize);
        Object *Copy = allocate(Object::Stack, *A->ByValSize,
                                std::max<uint64_t>(A->Alignment, 16));
        if (stopped())
          return;
        Copy->IsByValCopy = true;
        copyBytes({Copy, 0}, From, *A->ByValSize);
        Pointer = pointerTo(*Copy, Pointer.width());
      }
      // The attributes of a call speak of the object that is copied.
      if (!IsSource &&
          any_of(C.parameter(Index), [](auto *A) { return A->ByValSize; }))
        continue;
      Promises.Access &= A->Access;
      Promises.NoAlias |= A->NoAlias;
      Promises.MayStore &= A->MayStore;
      Promises.MayReturn &= A->MayReturn;
      Promises.MayReadAddress &= A->MayReadAddress;
      Promises.CapturesNothing |= A->CapturesNothing;
      if (!IsSource || !Pointer.isDefined() || !Pointer.Object) {
        if (IsSource && !A->Initializes.empty())
          giveUp();
        continue;
      }
      // LLVM takes a dereferenceable parameter to stay so during the call.
      Object &O = object(Pointer.Object);
      O.MayBeFreed &=
          !A->NoFree && !A->Dereferenceable && !A->DereferenceableOrNull;
      if (A->Writable && O.IsConstant)
        giveUp();
      if (A->Writable && O.Kind == Object::FromInput)
        In.Objects[O.Id].IsWritable = true;
      // The callee must write these bytes before it reads them.
      for (auto [Begin, End] : A->Initializes) {
        Lane Start = Pointer;
        Start.Bits += signedInteger(Start.width(), Begin);
        if (Access At = access(Start, End - Begin, 1, ModRefInfo::Mod, Op()))
          fillBytes(At, End - Begin, Byte{State::Unknown});
      }
    }
    if (!SeparatesArguments && !Promises.NoAlias && Promises.MayStore &&
        Promises.MayReturn && Promises.Access == ModRefInfo::ModRef)
      continue;
    for (Lane &Pointer : Argument) {
      if (Pointer.Tag == FromAddress)
        continue;
      Promises.Parent = std::exchange(Pointer.Tag, Parameters.size());
      Promises.Object = Pointer.Object;
      Parameters.push_back(Promises);
      if (Promises.NoAlias && IsSource && Pointer.Object)
        object(Pointer.Object).NoAliasTags.push_back(Pointer.Tag);
    }
  }
  S.FirstObject = FirstLocalObject + Locals.size();
  S.EndTag = Parameters.size();
  Scopes.push_back(S);
}

void Interpreter::leaveScope(Call &C, Lanes &Result) {
  Scope S = Scopes.pop_back_val();
  if (stopped())
    return;
  for (const Lane &L : Result)
    if (isBasedOn(L.Tag, [&](TagId Tag) {
          return Tag >= S.FirstTag &&
                 (IsSource ? !Parameters[Tag].MayReturn
                           : L.Object && Parameters[Tag].CapturesNothing);
        }))
      undefined("returns a pointer that it promised not to capture");
  for (TagId Tag = S.FirstTag; Tag < S.EndTag; ++Tag) {
    Parameters[Tag].Scope = -1;
    if (!Parameters[Tag].NoAlias || !IsSource || !Parameters[Tag].Object)
      continue;
    Object &O = object(Parameters[Tag].Object);
    erase(O.NoAliasTags, Tag);
    charge(O.AccessesByPage.size() / 2);
    for (auto &[Page, Accesses] : O.AccessesByPage)
      erase_if(Accesses,
               [&](auto &A) { return A.Way >> 1 == (NoAliasWay >> 1 | Tag); });
  }
  if (!IsSource)
    return;
  for (auto [Index, Argument] : enumerate(C.Arguments))
    for (const ValueAttributes *A : C.parameter(Index)) {
      if ((IsUnwinding ? A->DeadOnUnwind : A->DeadOnReturn) &&
          Argument[0].Object)
        object(Argument[0].Object).Data.fill(State::Unknown);
      if (A->Returned && !IsUnwinding &&
          !equal(Argument, Result, [](const Lane &A, const Lane &B) {
            return A.Is == B.Is && A.Bits == B.Bits && A.Is <= State::Poison;
          }))
        giveUp();
    }
  // A `noalias` result must be an object that nothing else leads to.
  if (C.Callee && C.Callee->IsDefined && !IsUnwinding &&
      any_of(C.result(), [](auto *A) { return A->NoAlias; }) &&
      Result[0].Object && Result[0].Object < S.FirstObject &&
      (Result[0].Object >= FirstLocalObject ||
       !In.Objects[Result[0].Object].IsExclusive))
    giveUp();
}

Lanes Interpreter::perform(Call &C) {
  for (const CallAttributes *A : C.Attributes) {
    C.Memory = C.Memory & A->Memory;
    C.Flags |= A->Flags;
  }
  const LoweredGlobal *Callee = C.Callee;
  bool IsEntry = !C.Site;
  Operation Builtin =
      Callee && !IsEntry ? Callee->Builtin.Code : Operation::None;
  // LLVM gives library functions the attributes that the C standard implies.
  bool IsLibrary = Builtin != Operation::None && !Callee->IsIntrinsic;
  bool HasAttributes = IsSource || !IsLibrary;
  if (HasAttributes)
    for (auto [Index, Argument] : enumerate(C.Arguments))
      for (const ValueAttributes *A : C.parameter(Index))
        applyAttributes(*A, *C.Types[Index], Argument);
  if (IsSource && C.Flags & NoRecurse &&
      any_of(Scopes, [&](auto &S) { return S.Active->Callee == Callee; }))
    giveUp();
  if (stopped())
    return {};

  Lanes Result;
  bool IsOutside = !IsEntry && (!Callee || !Callee->IsDefined) &&
                   (Builtin == Operation::None || Builtin == Operation::Print);
  if (IsOutside) {
    Result = callOutside(C);
  } else if (Builtin != Operation::None && (Callee->IsIntrinsic || !IsSource)) {
    Result = callBuiltin(C);
  } else {
    enterScope(C);
    if (stopped())
      return {};
    Result = IsLibrary ? callBuiltin(C) : runBody(*Callee, C.Arguments);
    if (IsEntry)
      Where.Index = Out.LastOfEntry;
    leaveScope(C, Result);
  }

  if (IsUnwinding && C.Flags & NoUnwind)
    undefined("unwinds in spite of `nounwind`");
  else if (!IsUnwinding && C.Flags & NoReturn)
    undefined("returns in spite of `noreturn`");
  if (stopped() || IsUnwinding)
    return {};
  if (C.Site && C.ResultType->Fields.size() == 1)
    for (Lane &L : Result)
      applyFastMath(C.Site->Flags, C.ResultType->scalar(), IsSource, L);
  if (HasAttributes)
    for (const ValueAttributes *A : C.result())
      applyAttributes(*A, *C.ResultType, Result);
  return Result;
}

Lanes Interpreter::call(const Op &Site) {
  Call C{&Site, nullptr, {}, {}, Site.Type, {Site.Attributes}, {}};
  unsigned Count = Site.Immediates[NumArguments];
  charge(2 + Count);
  C.Symbol = Site.Symbol;
  if (C.Symbol == NoSymbol) {
    const Lane &Pointer = operand(Site, Count)[0];
    if (!requireValue(Pointer, "calls poison or undef"))
      return {};
    if (Pointer.Bits.isZero() && !isNullValid(typeOf(Site, Count).scalar()))
      undefined("calls a null pointer");
    if (!Pointer.Object || Pointer.Object >= FirstLocalObject ||
        offsetOf(Pointer))
      giveUp();
    if (stopped())
      return {};
    C.Symbol = In.Objects[Pointer.Object].Symbol;
    C.Indirect = C.Symbol == NoSymbol ? Pointer.Object : 0;
  }
  if (C.Symbol != NoSymbol) {
    C.Callee = P.find(C.Symbol);
    if (!C.Callee || C.Callee->Signature != Site.Signature ||
        C.Callee->CallingConvention != Site.Immediates[CallingConvention])
      giveUp();
    else if (!C.Callee->Unsupported.empty())
      stop(Execution::Unsupported, C.Callee->Unsupported);
    else if (C.Callee->Builtin.Code == Operation::Unsupported)
      stop(Execution::Unsupported,
           "a library function that the module defines");
    if (stopped())
      return {};
    C.Attributes.push_back(C.Callee->Attributes);
  }
  for (unsigned Index = 0; Index < Count; ++Index) {
    C.Arguments.push_back(operand(Site, Index));
    C.Types.push_back(&typeOf(Site, Index));
  }
  return perform(C);
}

} // namespace passlens::interp
