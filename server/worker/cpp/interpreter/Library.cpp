// Runs the functions of the C library that allocate memory or read strings.

#include "interpreter/Interpreter.h"

namespace passlens::interp {

/// An allocation never fails, since LLVM may remove one that would.
Lanes Interpreter::allocateOnHeap(Call &C, uint64_t Size, State Content) {
  uint64_t Alignment = 16;
  for (const ValueAttributes *A : C.result())
    Alignment = std::max(Alignment, A->Alignment);
  if (IsSource && (!Size || any_of(Scopes, [](const Scope &S) {
        return S.Active->Memory.Inaccessible != ModRefInfo::ModRef;
      })))
    giveUp();
  Object *O = allocate(Object::Heap, Size, Alignment);
  if (!O)
    return {};
  O->Data.fill(Content);
  return {pointerTo(*O, C.ResultType->scalar().Bits)};
}

void Interpreter::free(const Lane &Pointer, const Op &Site) {
  static constexpr StringLiteral Reason = "frees what it may not free";
  if (!requireValue(Pointer, Reason) || Pointer.Bits.isZero() ||
      !access(Pointer, 0, 1, ModRefInfo::Mod, Site))
    return;
  Object &O = object(Pointer.Object);
  bool IsOnHeap = O.Kind == Object::Heap ||
                  (O.Kind == Object::FromInput && !In.Objects[O.Id].Begin);
  if (!IsOnHeap || offsetOf(Pointer))
    undefined(Reason);
  if (IsSource && (!O.MayBeFreed || any_of(Scopes, [&](const Scope &S) {
        return S.Active->Flags & NoFree;
      })))
    giveUp();
  O.IsLive = false;
  O.Data.fill(State::Unknown);
}

/// Runs the functions that read bytes until they find one.
Lanes Interpreter::scanStrings(Call &C) {
  Operation Code = C.Callee->Builtin.Code;
  const Op &Site = *C.Site;
  const Lane &First = C.Arguments[0][0];
  unsigned Width = C.ResultType->scalar().Bits;
  bool Compares = Code == Operation::MemCmp || Code == Operation::StrCmp;
  bool Searches = Code == Operation::MemChr || Code == Operation::StrChr;
  bool StopsAtZero = Code != Operation::MemCmp && Code != Operation::MemChr;
  for (const Lanes &Argument : C.Arguments)
    if (!Argument[0].isDefined())
      giveUp();
  uint64_t Limit = C.Arguments.size() == 3
                       ? C.Arguments[2][0].Bits.getLimitedValue()
                       : UINT64_MAX;
  // These two may read all the bytes, even if an early one settles the result.
  if (Limit &&
      (Code == Operation::MemCmp || (Code == Operation::MemChr && IsSource)))
    for (unsigned Side = 0; Side <= Compares; ++Side)
      access(C.Arguments[Side][0], Limit, 1, ModRefInfo::Ref, Site);
  auto At = [&](const Lane &Pointer, uint64_t Index) {
    Lane Result = Pointer;
    Result.Bits += Index;
    return Result;
  };
  bool IsUnknown = false;
  auto Read = [&](const Lane &Pointer, uint64_t Index) -> int {
    Access Byte = access(At(Pointer, Index), 1, 1, ModRefInfo::Ref, Site);
    Lane Value = Byte ? loadLane(Byte, {8}, Op()) : Lane();
    // Comparing bytes without a value is no undefined behavior.
    IsUnknown |= !Value.isDefined();
    if (IsUnknown && Code != Operation::MemCmp)
      giveUp();
    return Value.Bits.getZExtValue();
  };

  const Lane &Scanned = Code == Operation::StrCpy ? C.Arguments[1][0] : First;
  uint64_t Index = 0;
  for (; Index < Limit && !stopped(); ++Index) {
    int Value = Read(Scanned, Index);
    if (Searches &&
        Value == int(C.Arguments[1][0].Bits.trunc(8).getZExtValue()))
      return {At(First, Index)};
    int Other = Compares ? Read(C.Arguments[1][0], Index) : Value;
    if (IsUnknown)
      return filled(*C.ResultType, State::Unknown);
    if (Other != Value) {
      // Only the sign is specified, and for `bcmp` not even that.
      Lane Order(signedInteger(Width, Value < Other ? -1 : 1));
      if (IsSource)
        Order.Is = State::Similar;
      if (C.Callee->Builtin.Flags & Approximate && IsSource)
        Order.Is = State::Frozen;
      return {Order};
    }
    if (StopsAtZero && !Value)
      break;
  }
  if (Code == Operation::StrCpy && !stopped()) {
    Access From = access(Scanned, Index + 1, 1, ModRefInfo::Ref, Site);
    Access To = access(First, Index + 1, 1, ModRefInfo::Mod, Site);
    if (From.Target == To.Target)
      giveUp();
    if (!stopped())
      copyBytes(To, From, Index + 1);
    return {At(First, C.Callee->Builtin.Flags & ReturnsEnd ? Index : 0)};
  }
  return {signedInteger(Width, Code == Operation::StrLen ? Index : 0)};
}

Lanes Interpreter::callLibrary(Call &C) {
  auto Number = [&](unsigned Index) {
    requireValue(C.Arguments[Index][0], "has poison or undef as a size");
    return C.Arguments[Index][0].Bits.getLimitedValue();
  };
  switch (C.Callee->Builtin.Code) {
  case Operation::Malloc:
    return allocateOnHeap(C, Number(0), State::Undef);
  case Operation::Calloc:
    if (Options.IsStrict &&
        SaturatingMultiply(Number(0), Number(1)) == UINT64_MAX)
      return filled(*C.ResultType, State::Defined);
    return allocateOnHeap(C, SaturatingMultiply(Number(0), Number(1)),
                          State::Defined);
  case Operation::Realloc: {
    const Lane &Old = C.Arguments[0][0];
    Lanes New = allocateOnHeap(C, Number(1), State::Undef);
    // How large an object of the input is cannot be known yet.
    if (Old.Object && object(Old.Object).Kind != Object::Heap)
      giveUp();
    if (!stopped() && Old.Object) {
      Object &From = object(Old.Object), &To = object(New[0].Object);
      uint64_t Size = std::min(From.Size, To.Size);
      if (access(Old, Size, 1, ModRefInfo::Ref, *C.Site))
        copyBytes({&To, 0}, {&From, 0}, Size);
    }
    free(Old, *C.Site);
    return New;
  }
  case Operation::Free:
    free(C.Arguments[0][0], *C.Site);
    return {};
  default:
    return scanStrings(C);
  }
}

} // namespace passlens::interp
