// Computes the value of an instruction or of a constant.

#include "interpreter/Interpreter.h"

namespace passlens::interp {

APInt Interpreter::choose(unsigned Width) {
  unsigned Pattern = In.decide(Decision::TargetChoices);
  if (Pattern < 2)
    return signedInteger(Width, -int(Pattern));
  Random R(mix(Pattern, ++NumChoices));
  return signedInteger(Width, R.oneIn(2) ? R.below(4) : R.next());
}

Lane Interpreter::chosen(const Lane &L) {
  return L.Is == State::Undef && !IsSource ? Lane(choose(L.width())) : L;
}

Lane Interpreter::freeze(const Lane &L) {
  bool IsOpen = L.isPoison() || L.Is == State::Undef;
  if (!IsSource)
    return IsOpen ? Lane(choose(L.width())) : L;
  if (!IsOpen && L.Is != State::Unknown)
    return L;
  if (L.width() > 2 || Out.NumChoiceBits + L.width() > MaxChoiceBits) {
    Lane Frozen(L.Bits, State::Frozen);
    Frozen.KnownMask = L.Is == State::Undef ? L.KnownMask : 0;
    return Frozen;
  }
  Lane Choice(
      signedInteger(L.width(), Options.ChoiceBits >> Out.NumChoiceBits));
  Out.NumChoiceBits += L.width();
  return Choice;
}

bool Interpreter::checkDivision(Operation Code, const Lane &Dividend,
                                const Lane &Divisor) {
  if (!requireValue(Divisor, "divides by poison or undef"))
    return false;
  if (Divisor.Bits.isZero())
    undefined("divides by zero");
  if ((Code == Operation::SDiv || Code == Operation::SRem) &&
      Divisor.Bits.isAllOnes()) {
    // Whether poison divided by -1 is undefined is not settled.
    if (!Dividend.isDefined())
      giveUp();
    else if (Dividend.Bits.isMinSignedValue())
      undefined("divides the smallest integer by -1");
  }
  return !stopped();
}

Lanes Interpreter::lanewise(const Opcode &Code, const ValueType &From,
                            const ValueType &To,
                            ArrayRef<const Lanes *> Operands) {
  LaneOperation Operation{Code, From.scalar(), To.scalar(), IsSource,
                          Options.IsStrict};
  unsigned Count = To.Fields.front().lanes(Out.VScale);
  bool IsFloat = Code.Code >= Operation::FAdd;
  charge(Count * (IsFloat ? 3 : 1) * divideCeil(Operation.From.Bits, 64) - 1);
  Lanes Result;
  Lane Chosen[3];
  SmallVector<const Lane *, 4> In(Operands.size());
  for (unsigned Index = 0; Index < Count; ++Index) {
    for (auto [Position, Operand] : enumerate(Operands)) {
      In[Position] = &(*Operand)[Operand->size() == Count ? Index : 0];
      if (In[Position]->Is == State::Undef && Position < std::size(Chosen))
        In[Position] = &(Chosen[Position] = chosen(*In[Position]));
    }
    if (Code.Code >= Operation::UDiv && Code.Code <= Operation::SRem &&
        !checkDivision(Code.Code, *In[0], *In[1]))
      return filled(To, State::Unknown);
    Result.push_back(evaluate(Operation, In));
  }
  if (Options.Listener && Count) {
    const Lane &Last = Result.back();
    if (Code.Code == Operation::ICmp)
      Options.Listener->compared(In[0]->Bits, In[1]->Bits);
    if (Last.width() == 1 || Last.isPoison())
      Options.Listener->branched(Where,
                                 Last.isPoison() ? 2 : Last.Bits.isOne());
  }
  return Result;
}

Lanes Interpreter::select(const Op &O) {
  const Lanes &Conditions = operand(O, 0);
  const Lanes &IfTrue = operand(O, 1), &IfFalse = operand(O, 2);
  Lanes Result;
  Lane Condition;
  for (size_t Index = 0; Index < IfTrue.size(); ++Index) {
    if (Index < Conditions.size())
      Condition = chosen(Conditions[Index]);
    if (Condition.Is == State::Frozen)
      Condition = freeze(Lane(1, State::Undef));
    Lane &L =
        Result.emplace_back((Condition.Bits.isOne() ? IfTrue : IfFalse)[Index]);
    if (Options.IsStrict && Condition.Is == State::Undef && L.width() <= 64 &&
        O.Type->scalar().isInteger() && IfTrue[Index].isDefined() &&
        IfFalse[Index].isDefined()) {
      L.KnownMask =
          (~(IfTrue[Index].Bits ^ IfFalse[Index].Bits)).getZExtValue();
      L.Is = State::Undef;
    } else if (!Condition.isDefined()) {
      L = Lane(L.width(),
               Condition.isPoison() ? State::Poison : State::Unknown);
    }
    applyFastMath(O.Flags, O.Type->scalar(), IsSource, L);
    // LLVM has also read these flags as promises about the other operand.
    if (IsSource && O.Flags & (NoNaNs | NoInfs)) {
      Lane Other = (Condition.Bits.isOne() ? IfFalse : IfTrue)[Index];
      bool WasPoison = Other.isPoison();
      applyFastMath(O.Flags & (NoNaNs | NoInfs), O.Type->scalar(), true, Other);
      if (Other.isPoison() && !WasPoison && !L.isPoison())
        L.Is = State::Unknown;
    }
  }
  charge(Result.size() / 2);
  return Result;
}

Lanes Interpreter::bitCast(const Lanes &Value, const ScalarType &To,
                           unsigned Count, bool IsFromMemory) {
  unsigned FromBits = Value.front().width();
  charge(Count + Value.size());
  Lanes Result;
  if (FromBits == To.Bits) {
    Result = Value;
    for (Lane &L : Result)
      if (L.Is == State::Similar || (L.Is == State::Address && To.isFloat()))
        L.Is = State::Frozen;
    return Result;
  }
  auto Position = [&](size_t Index, size_t Of) {
    return P.Facts->IsBigEndian ? Of - 1 - Index : Index;
  };
  APInt All(FromBits * Value.size(), 0);
  Lanes Parts;
  for (auto [Index, L] : enumerate(Value)) {
    Parts.push_back(chosen(L));
    All.insertBits(Parts.back().Bits, Position(Index, Value.size()) * FromBits);
  }
  for (unsigned Index = 0; Index < Count; ++Index) {
    Lane &L = Result.emplace_back(
        All.extractBits(To.Bits, Position(Index, Count) * To.Bits));
    unsigned First = Index * To.Bits / FromBits;
    unsigned Last = ((Index + 1) * To.Bits - 1) / FromBits;
    ArrayRef<Lane> From = ArrayRef(Parts).slice(First, Last - First + 1);
    if (any_of(From, [](const Lane &Part) { return Part.isPoison(); }))
      L.Is = IsFromMemory && From.size() > 1 ? State::Unknown : State::Poison;
    else if (!all_of(From, [](const Lane &Part) { return Part.isDefined(); }))
      L.Is = State::Unknown;
  }
  return Result;
}

/// Computes `extractelement` and `insertelement`.
Lanes Interpreter::accessElement(const Op &O) {
  const Lanes &Vector = operand(O, 0);
  Lane Index = chosen(operand(O, O.Operands.size() - 1)[0]);
  if (!Index.isDefined())
    return filled(*O.Type, Index.isPoison() ? State::Poison : State::Unknown);
  if (Index.Bits.uge(Vector.size()))
    return filled(*O.Type, State::Poison);
  if (O.Code == Operation::ExtractElement)
    return {Vector[Index.Bits.getZExtValue()]};
  Lanes Result = Vector;
  Result[Index.Bits.getZExtValue()] = operand(O, 1)[0];
  charge(Result.size() / 4);
  return Result;
}

Lanes Interpreter::compute(const Op &O) {
  if (O.Code == Operation::Unsupported) {
    stop(Execution::Unsupported, O.Text);
    return filled(*O.Type, State::Unknown);
  }
  if (isLanewise(O.Code)) {
    const Lanes *Operands[] = {&operand(O, 0),
                               &operand(O, O.Operands.size() - 1)};
    if (stopped())
      return filled(*O.Type, State::Unknown);
    return lanewise(O, typeOf(O, 0), *O.Type,
                    ArrayRef(Operands, O.Operands.size()));
  }
  for (unsigned Register : O.Operands)
    if (Register >= Current->Function.FirstConstant)
      value(Register);
  if (stopped())
    return filled(*O.Type, State::Unknown);

  Lanes Result;
  auto ForEachLane = [&](auto Compute) {
    unsigned Count = O.Type->lanes(Out.VScale);
    for (unsigned Index = 0; Index < Count; ++Index)
      Result.push_back(Compute(Index));
    charge(Count / 2);
    return std::move(Result);
  };
  auto FirstLaneOfMember = [&] {
    return O.Immediates[0] + O.Immediates[1] * Out.VScale;
  };
  switch (O.Code) {
  case Operation::Splat:
    for (auto [F, Element] : zip(O.Type->Fields, O.Constant))
      Result.append(F.lanes(Out.VScale),
                    O.Operands.empty() ? Element : operand(O, 0)[0]);
    return Result;
  case Operation::Aggregate:
    for (unsigned Register : O.Operands)
      append_range(Result, value(Register));
    return Result;
  case Operation::GlobalAddress:
    return {addressOf(O.Symbol, O.Type->scalar().Bits)};
  case Operation::Select:
    return select(O);
  case Operation::Freeze:
    return ForEachLane([&](unsigned I) { return freeze(operand(O, 0)[I]); });
  case Operation::BitCast:
    return bitCast(operand(O, 0), O.Type->scalar(), O.Type->lanes(Out.VScale),
                   /*IsFromMemory=*/false);
  case Operation::AddrSpaceCast:
    // The target says what becomes of a pointer that leads to no object.
    return ForEachLane([&](unsigned I) {
      Lane L = operand(O, 0)[I];
      if (!L.isPoison() && (!L.isDefined() || !L.Object ||
                            !L.Bits.isIntN(O.Type->scalar().Bits)))
        L.Is = State::Unknown;
      L.Bits = L.Bits.zextOrTrunc(O.Type->scalar().Bits);
      return L;
    });
  case Operation::PtrToInt:
    return ForEachLane([&](unsigned I) {
      return toInteger(chosen(operand(O, 0)[I]), O.Type->scalar().Bits);
    });
  case Operation::IntToPtr:
    return ForEachLane([&](unsigned I) {
      return toPointer(chosen(operand(O, 0)[I]), O.Type->scalar().Bits);
    });
  case Operation::ComparePointers:
    return ForEachLane([&](unsigned I) {
      return comparePointers(O, chosen(operand(O, 0)[I]),
                             chosen(operand(O, 1)[I]));
    });
  case Operation::GEP:
    return ForEachLane([&](unsigned I) { return offsetPointer(O, I); });
  case Operation::ExtractElement:
  case Operation::InsertElement:
    return accessElement(O);
  case Operation::Shuffle:
    return ForEachLane([&](unsigned I) {
      int64_t From = O.Immediates[O.Type->IsScalable ? 0 : I];
      int64_t Count = operand(O, 0).size();
      return From < 0 ? Lane(O.Type->scalar().Bits, State::Poison)
                      : operand(O, From / Count)[From % Count];
    });
  case Operation::ExtractValue:
    return ForEachLane(
        [&](unsigned I) { return operand(O, 0)[FirstLaneOfMember() + I]; });
  case Operation::InsertValue:
    Result = operand(O, 0);
    copy(operand(O, 1), Result.begin() + FirstLaneOfMember());
    charge(Result.size() / 4);
    return Result;
  case Operation::Alloca: {
    const Lane &Count = operand(O, 0)[0];
    // Whether a size of poison is undefined behavior is not settled.
    if (!Count.isDefined() || !Count.Bits.isIntN(24) || Count.Bits.isNegative())
      giveUp();
    uint64_t Size = O.Immediates[0] * (O.Immediates[1] ? Out.VScale : 1);
    Object *Slot = allocate(
        Object::Stack, SaturatingMultiply(Size, Count.Bits.getLimitedValue()),
        O.Immediates[2]);
    if (!Slot)
      return {};
    Slot->IsLive = !O.Immediates[3];
    Current->Allocas.push_back(Slot);
    return {pointerTo(*Slot, O.Type->scalar().Bits)};
  }
  case Operation::Load:
    Result = load(O, operand(O, 0)[0], *O.Type);
    if (O.Metadata && !stopped())
      applyAttributes(*O.Metadata, *O.Type, Result);
    return Result;
  case Operation::Store:
    store(O, operand(O, 1)[0], typeOf(O, 0), operand(O, 0));
    return {};
  case Operation::AtomicRMW:
  case Operation::CmpXchg:
    return updateAtomically(O);
  case Operation::Call:
    return call(O);
  case Operation::LandingPad:
    // The exception has no particular type, so a typed clause may or may not
    // match it.
    if (!O.Immediates[0])
      giveUp();
    return filled(*O.Type, State::Unknown);
  case Operation::Unreachable:
    undefined("reaches `unreachable`");
    return {};
  default:
    assert(O.Code == Operation::Nothing && "the operation is no instruction");
    return {};
  }
}

} // namespace passlens::interp
