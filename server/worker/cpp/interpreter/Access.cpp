// Checks and performs accesses to memory.

#include "compat/Semantics.h"
#include "interpreter/Interpreter.h"

namespace passlens::interp {

bool Interpreter::isBasedOn(TagId Tag, function_ref<bool(TagId)> Wanted) const {
  for (; Tag && Tag != FromAddress; Tag = Parameters[Tag].Parent)
    if (Parameters[Tag].Scope >= 0 && Wanted(Tag))
      return true;
  return false;
}

StringRef Interpreter::brokenPromise(const Lane &Pointer, const Object &O,
                                     ModRefInfo How) {
  auto Allows = [&](ModRefInfo Allowed) { return (Allowed & How) == How; };
  if (isBasedOn(Pointer.Tag,
                [&](TagId Tag) { return !Allows(Parameters[Tag].Access); }) &&
      (IsSource || !O.IsConstant))
    return isModSet(How) ? "writes through a `readonly` or `readnone` pointer"
                         : "reads through a `writeonly` or `readnone` pointer";
  if (O.IsConstant)
    return "";
  // The parameters that such a pointer is based on are not known.
  bool IsUntracked = Pointer.Tag == FromAddress;
  if (IsUntracked && IsSource && Parameters.size() > 1)
    return "may break a parameter's attribute";
  for (const Scope &S : Scopes) {
    const Call &C = *S.Active;
    if (IsSource ? O.Id >= S.FirstObject && O.Kind == Object::Stack
                 : O.Id >= S.FirstObject || O.IsByValCopy)
      continue;
    if (IsSource && C.Site && C.Site->Flags & TailCall &&
        O.Kind == Object::Stack && O.Id >= S.FirstOfCaller && !O.IsByValCopy)
      return "accesses its caller's stack in a `tail` call";
    if (Allows(C.Memory.Arguments & C.Memory.Other))
      continue;
    bool IsArgument = isBasedOn(Pointer.Tag, [&](TagId Tag) {
      return Tag >= S.FirstTag && Tag < S.EndTag;
    });
    if (!Allows(IsArgument ? C.Memory.Arguments : C.Memory.Other) &&
        (IsSource || !IsUntracked))
      return "accesses memory that a `memory` attribute rules out";
  }
  return "";
}

/// Ends the source if it accesses a byte in two ways that it promised would not
/// alias, and writes in one of them.
void Interpreter::recordAccess(const Access &At, uint64_t Size, ModRefInfo How,
                               uint64_t Way) {
  auto Conflicts = [&](uint64_t Other) {
    if (Way & NoAliasWay || Other & NoAliasWay)
      return (Way ^ Other) == 1;
    const std::vector<AAMDNodes> &Classes = P.Facts->AliasClasses;
    return compat::isNoAliasByMetadata(Classes[Way], Classes[Other]);
  };
  for (int64_t Offset = At.Offset, End = Offset + Size; Offset < End;) {
    int Start = Offset & (PageSize - 1);
    int Count = std::min<int64_t>(PageSize - Start, End - Offset);
    uint32_t Mask = maskTrailingOnes<uint32_t>(Count) << Start;
    auto &Earlier = At.Target->AccessesByPage[pageOf(Offset)];
    auto Same = find_if(Earlier, [&](auto &A) { return A.Way == Way; });
    if (Same == Earlier.end())
      Same = &Earlier.emplace_back(Object::Accesses{Way, 0, 0});
    uint32_t &Done = isModSet(How) ? Same->Written : Same->Read;
    if ((Done & Mask) != Mask) {
      Done |= Mask;
      for (const Object::Accesses &A : Earlier)
        if ((A.Written | (isModSet(How) ? A.Read : 0)) & Mask &&
            Conflicts(A.Way))
          return undefined("breaks a promise that two accesses do not alias");
    }
    Offset += Count;
    charge(1);
  }
}

Interpreter::Access Interpreter::access(const Lane &Pointer, uint64_t Size,
                                        uint64_t Alignment, ModRefInfo How,
                                        const Op &O) {
  if (!requireValue(Pointer, "accesses memory through poison or undef"))
    return {};
  if (!Pointer.Object && Pointer.Tag != FromAddress && Pointer.Bits.ult(4096) &&
      isNullValid({}) && !P.Facts->HasAddressSpaces && In.objectAtNull()) {
    Lane AtNull = Pointer;
    AtNull.Object = In.objectAtNull();
    return access(AtNull, Size, Alignment, How, O);
  }
  if (!Pointer.Object) {
    // There may be an object at any address but null.
    if (Pointer.Tag == FromAddress || isNullValid({}) ||
        P.Facts->HasAddressSpaces)
      giveUp();
    undefined("accesses memory through a null pointer");
    return {};
  }
  Access At{&object(Pointer.Object), offsetOf(Pointer)};
  Object &Target = *At.Target;
  bool Writes = isModSet(How);
  if (!contains(Target, At.Offset, Size)) {
    if (Target.MayBeLarger)
      giveUp();
    undefined("accesses memory outside of its object");
  }
  if (!isAligned(Pointer, Alignment))
    undefined("accesses memory with less alignment than it states");
  // A load from a stack object outside its lifetime gives poison.
  if (!Target.IsLive && (Writes || IsSource || Target.Kind != Object::Stack))
    undefined("accesses an object outside of its lifetime");
  if (Writes && Target.Kind == Object::FromInput) {
    InputObject &Shared = In.Objects[Target.Id];
    Shared.IsWritable |= IsSource || !Shared.IsUsedBySource;
    if (!Shared.IsWritable)
      undefined("writes to an object that may be read-only");
  }
  if (Writes && Target.IsConstant)
    undefined("writes to a constant");
  if (StringRef Promise = brokenPromise(Pointer, Target, How); !Promise.empty())
    undefined(Promise);
  if (IsSource && O.Flags & TailCall && Target.Kind == Object::Stack)
    giveUp();
  charge(1 + Size / 8);
  if (stopped())
    return {};

  Target.WasWritten |= Writes;
  if (IsSource) {
    Target.WasLoadedAsInvariant |= bool(O.Flags & InvariantLoad);
    if (Target.WasLoadedAsInvariant && Target.WasWritten)
      giveUp();
    if (O.Class)
      recordAccess(At, Size, How, O.Class);
    for (const Scope &S : Scopes)
      if (const Op *Site = S.Active->Site;
          Site && Site->Class && Site != &O && Target.Id < S.FirstObject)
        recordAccess(At, Size, How, Site->Class);
    for (TagId NoAlias : Target.NoAliasTags)
      recordAccess(At, Size, How,
                   NoAliasWay | NoAlias << 1 |
                       isBasedOn(Pointer.Tag,
                                 [&](TagId Tag) { return Tag == NoAlias; }));
  }
  return stopped() ? Access() : At;
}

void Interpreter::checkCapture(const Lane &Pointer, const Object &Into) {
  if (isBasedOn(Pointer.Tag, [&](TagId Tag) {
        const Parameter &Origin = Parameters[Tag];
        if (!IsSource)
          return Origin.CapturesNothing && !Into.IsMovable && Pointer.Object;
        return !Origin.MayStore && (Into.Kind != Object::Stack ||
                                    Into.Id < Scopes[Origin.Scope].FirstObject);
      }))
    undefined("stores a pointer that it promised not to capture");
}

Lane Interpreter::loadLane(const Access &At, const ScalarType &T, const Op &O) {
  const Object &Target = *At.Target;
  if (!Target.IsLive)
    return Lane(T.Bits, State::Poison);
  unsigned Size = divideCeil(T.Bits, 8);
  SmallVector<Byte, 8> Bytes;
  for (unsigned I = 0; I < Size; ++I)
    Bytes.push_back(Target.Data.peek(At.Offset + I, In, P));
  Byte First = Bytes[0];
  if (First.Is == State::Unread) {
    // GlobalsAA knows where the pointers in some internal variables come from.
    ValueAttributes Unaliased;
    Unaliased.NoAlias = true;
    bool IsInternal = Target.Global && Target.Global->IsLocal;
    In.drawInMemory(First.Object, First.Offset, T,
                    IsInternal && T.isPointer() ? &Unaliased : O.Metadata);
  }

  Lane L(8 * Size, State::Defined);
  unsigned NumPoison = 0, NumUndef = 0;
  bool IsKnown = true, IsOnePointer = true, HasMovable = false;
  for (auto [Index, B] : enumerate(Bytes)) {
    if (B.Is == State::Unread)
      B = In.read(B.Object, B.Offset);
    unsigned Low = 8 * (P.Facts->IsBigEndian ? Size - 1 - Index : Index);
    NumPoison += B.Is == State::Poison;
    NumUndef += B.Is == State::Undef;
    if (B.Is == State::Undef && !IsSource)
      B.Value = choose(8).getZExtValue();
    else if (B.Is != State::Defined ||
             (IsSource && B.SpecifiedBits != maskTrailingOnes<uint8_t>(
                                                 std::min(8u, T.Bits - Low))))
      IsKnown = false;
    IsOnePointer &= B.Object == Bytes[0].Object;
    HasMovable |= IsSource && B.Object && object(B.Object).IsMovable;
    L.Bits.insertBits(B.Value, Low, 8);
  }
  // LLVM widens loads over bytes of poison, so the target is not held to them.
  if (NumPoison == Size || (NumPoison && IsSource))
    return Lane(T.Bits, State::Poison);
  if (NumUndef == Size)
    return Lane(T.Bits, State::Undef);
  L.Bits = L.Bits.zextOrTrunc(T.Bits);
  ObjectId Pointed = IsKnown && IsOnePointer ? Bytes[0].Object : 0;
  // The bytes of a pointer could also have been copied in another order.
  bool IsWholePointer =
      Pointed && T.Bits >= P.Facts->NarrowestPointer && T.Bits <= 64 &&
      (T.isPointer() || uint64_t(std::abs(int64_t(L.Bits.getZExtValue() -
                                                  object(Pointed).Address))) <
                            uint64_t(In.maxObjectSize()));
  if (!IsKnown || (HasMovable && (!IsWholePointer || T.isFloat())))
    return Lane(T.Bits, State::Unknown);
  if (IsWholePointer) {
    L.Object = Pointed;
    L.Tag = Bytes[0].Tag;
    L.Is = HasMovable && !T.isPointer() ? State::Address : State::Defined;
    return L;
  }
  return T.isPointer() ? toPointer(L, T.Bits) : L;
}

void Interpreter::storeLane(const Access &At, const Lane &L, bool IsPointer) {
  if (IsPointer)
    checkCapture(L, *At.Target);
  SmallVector<Byte, 8> Bytes;
  for (unsigned I = 0; I < divideCeil(L.width(), 8); ++I)
    Bytes.push_back(byteOfLane(L, I, P.Facts->IsBigEndian));
  At.Target->Data.write(At.Offset, Bytes, In, P);
}

Lanes Interpreter::load(const Op &O, const Lane &Pointer, const ValueType &T) {
  if (T.IsScalable && T.Fields.size() > 1)
    stop(Execution::Unsupported, "a scalable aggregate in memory");
  uint64_t Size = T.MinStoreSize * (T.IsScalable ? Out.VScale : 1);
  if (!Size || stopped())
    return {};
  Access At = access(Pointer, Size, O.Immediates[0], ModRefInfo::Ref, O);
  Lanes Result;
  for (const Field &F : T.Fields) {
    if (!At)
      return filled(T, State::Unknown);
    unsigned Count = F.lanes(Out.VScale), Bits = F.Element.Bits;
    Access Next{At.Target, At.Offset + int64_t(F.ByteOffset)};
    // The lanes of a vector are packed without padding.
    if (Count > 1 && Bits % 8) {
      Lanes Packed{loadLane(Next, {Bits * Count}, O)};
      append_range(Result, bitCast(Packed, F.Element, Count, true));
      continue;
    }
    for (; Count; --Count, Next.Offset += Bits / 8)
      Result.push_back(loadLane(Next, F.Element, O));
  }
  return Result;
}

void Interpreter::store(const Op &O, const Lane &Pointer, const ValueType &T,
                        const Lanes &Value) {
  if (T.IsScalable && T.Fields.size() > 1)
    stop(Execution::Unsupported, "a scalable aggregate in memory");
  uint64_t Size = T.MinStoreSize * (T.IsScalable ? Out.VScale : 1);
  if (!Size || stopped())
    return;
  Access At = access(Pointer, Size, O.Immediates[0], ModRefInfo::Mod, O);
  if (!At)
    return;
  if (T.IR->isAggregateType())
    fillBytes(At, Size, Byte{State::Undef});
  ArrayRef<Lane> Rest = Value;
  for (const Field &F : T.Fields) {
    unsigned Count = F.lanes(Out.VScale), Bits = F.Element.Bits;
    Access Next{At.Target, At.Offset + int64_t(F.ByteOffset)};
    if (Count > 1 && Bits % 8) {
      Lanes Packed =
          bitCast(Lanes(Rest.take_front(Count)), {Bits * Count}, 1, true);
      storeLane(Next, Packed[0], /*IsPointer=*/false);
    } else {
      for (const Lane &L : Rest.take_front(Count)) {
        storeLane(Next, L, F.Element.isPointer());
        Next.Offset += Bits / 8;
      }
    }
    Rest = Rest.drop_front(Count);
  }
}

Lanes Interpreter::updateAtomically(const Op &O) {
  const Lane &Pointer = operand(O, 0)[0];
  const ValueType &T = typeOf(O, 1);
  Lanes Old = load(O, Pointer, T);
  if (stopped())
    return {};
  if (O.Code == Operation::AtomicRMW) {
    store(O, Pointer, T,
          O.Inner == Operation::Identity
              ? operand(O, 1)
              : lanewise({O.Inner, Operation::None, 0, O.Flags}, T, T,
                         {&Old, &operand(O, 1)}));
    return Old;
  }
  const Lane &Expected = operand(O, 1)[0];
  for (const Lane &L : {Old[0], Expected})
    if (!L.isDefined() || (IsSource && L.Object && object(L.Object).IsMovable))
      giveUp();
  bool IsEqual = Old[0].Bits == Expected.Bits;
  if (Options.Listener)
    Options.Listener->compared(Old[0].Bits, Expected.Bits);
  store(O, Pointer, T, IsEqual ? operand(O, 2) : Old);
  Old.emplace_back(APInt(1, IsEqual));
  return Old;
}

void Interpreter::copyBytes(const Access &To, const Access &From,
                            uint64_t Size) {
  SmallVector<Byte, 32> Bytes;
  for (uint64_t I = 0; I < Size; ++I) {
    Bytes.push_back(From.Target->IsLive
                        ? From.Target->Data.peek(From.Offset + I, In, P)
                        : Byte{State::Poison});
    if (IsSource && Bytes.back().Tag) {
      Lane Copied;
      Copied.Tag = Bytes.back().Tag;
      checkCapture(Copied, *To.Target);
    }
  }
  To.Target->Data.write(To.Offset, Bytes, In, P);
  charge(Size / 4);
}

void Interpreter::fillBytes(const Access &At, uint64_t Size, Byte Value) {
  charge(Size / 8);
  if (!stopped())
    At.Target->Data.write(At.Offset, SmallVector<Byte, 32>(Size, Value), In, P);
}

} // namespace passlens::interp
