#include "interpreter/Input.h"

namespace passlens::interp {

static uint64_t keyOf(const Origin &From, const ScalarType &T) {
  uint64_t Shape =
      uint64_t(T.Bits) << 8 | T.isPointer() << 5 | T.isFloat() << 4 | From.Kind;
  return mix(mix(Shape, From.Owner), From.Position) >> 1;
}

static uint64_t keyOfByte(uint64_t Series, int64_t Offset) {
  return Series << 40 | uint32_t(Offset);
}

Byte byteOfLane(const Lane &L, unsigned Index, bool IsBigEndian) {
  unsigned Width = L.width();
  unsigned Low = 8 * (IsBigEndian ? divideCeil(Width, 8) - 1 - Index : Index);
  unsigned Count = std::min(8u, Width - Low);
  Byte B;
  B.Is = L.Is;
  B.Value = L.Bits.extractBitsAsZExtValue(Count, Low);
  B.SpecifiedBits = maskTrailingOnes<uint8_t>(Count);
  B.Object = L.Object;
  B.Tag = L.Tag;
  if (L.Is == State::Address)
    B.Is = State::Defined;
  else if (L.Is == State::Similar)
    B.Is = State::Frozen;
  return B;
}

void Input::beginComparison() {
  for (InputObject &O : Objects)
    O = {O.Symbol, O.AddressSpace, O.Skew, O.IsExclusive, O.IsNew};
  CellsByOrigin.clear();
  CellsByByte.clear();
  for (auto [Index, C] : enumerate(Cells)) {
    C.IsUsed = false;
    CellsByOrigin[keyOf(C.From, C.Type)] = Index;
    if (C.From.Kind == Origin::Memory)
      layOut(C);
  }
}

void Input::dropUnusedCells() {
  erase_if(Cells, [](const Cell &C) { return !C.IsUsed; });
  CellsByOrigin.shrink_and_clear();
  CellsByByte.shrink_and_clear();
}

void Input::layOut(const Cell &C) {
  for (unsigned I = 0; I < divideCeil(C.Type.Bits, 8); ++I)
    CellsByByte[keyOfByte(C.From.Owner, C.From.Position + I)] =
        &C - Cells.data();
}

ObjectId Input::addObject(InputObject Object) {
  if (Objects.size() == FirstLocalObject)
    return 0;
  Objects.push_back(Object);
  return Objects.size() - 1;
}

ObjectId Input::objectOf(SymbolId Symbol, unsigned AddressSpace) {
  ObjectId &Id = ObjectsBySymbol[Symbol];
  if (!Id)
    Id = addObject({Symbol, AddressSpace});
  return Id;
}

ObjectId Input::objectAtNull() {
  if (!AtNull)
    AtNull = addObject({});
  Objects[AtNull].IsUsed = true;
  return AtNull;
}

uint64_t Input::addressOf(ObjectId Id) const {
  if (Id == AtNull)
    return 0;
  // The middle bits differ too, so that a truncated address tells objects
  // apart.
  return (uint64_t(Id) << strideBits()) + (uint64_t(Id % 32) << 14) +
         Objects[Id].Skew;
}

ObjectId Input::objectAt(uint64_t Address) const {
  uint64_t Id = (Address + 2 * maxObjectSize()) >> strideBits();
  return Id < Objects.size() ? Id : 0;
}

SeriesId Input::series(ByteSeries Wanted) {
  uint64_t Key = uint64_t(Wanted.Call + 1) << 40 |
                 uint64_t(Wanted.Object) << 20 | Wanted.Pointer;
  auto [Found, IsNew] = SeriesByKey.try_emplace(Key, Series.size());
  if (IsNew)
    Series.push_back(Wanted);
  return Found->second;
}

static APInt randomBits(unsigned Width, Random &R) {
  SmallVector<uint64_t, 2> Words(divideCeil(Width, 64));
  for (uint64_t &Word : Words)
    Word = R.next();
  return APInt(Width, Words);
}

APInt Input::interestingInteger(unsigned Width, Random &R) const {
  APInt Nearby = signedInteger(Width, R.oneIn(2) ? 0 : R.oneIn(2) ? 1 : -1);
  switch (R.below(16)) {
  case 0:
  case 1:
    return Nearby;
  case 2:
    return signedInteger(Width, int64_t(R.below(17)) - 8);
  case 3:
    return APInt::getSignedMinValue(Width) + Nearby;
  case 4:
    return APInt::getOneBitSet(Width, R.below(Width)) + Nearby;
  case 5:
    return APInt::getHighBitsSet(Width, R.below(Width) + 1) + Nearby;
  case 6:
    return signedInteger(Width, R.oneIn(2) ? R.below(Width) : Width) + Nearby;
  case 7:
  case 8:
  case 9:
  case 10:
    if (!Hints->Integers.empty()) {
      APInt Constant = R.pick(Hints->Integers).sextOrTrunc(Width);
      APInt Other = R.pick(Hints->Integers).sextOrTrunc(Width);
      APInt Variants[] = {Constant,
                          Constant,
                          Constant,
                          -Constant,
                          Constant - Other,
                          Constant ^ Other,
                          Constant ^ APInt::getSignMask(Width)};
      return R.pick(Variants) + Nearby;
    }
    [[fallthrough]];
  case 11:
  case 12:
    if (!Cells.empty())
      if (const Cell &Other = R.pick(Cells); Other.Type.isInteger())
        return Other.Value.Bits.sextOrTrunc(Width) + Nearby;
    [[fallthrough]];
  case 13:
    return randomBits(Width, R).ashr(R.below(Width));
  default:
    return randomBits(Width, R);
  }
}

APInt Input::makeInteger(const Origin &From, unsigned Width, Random &R) const {
  // A vectorized loop needs a few dozen iterations to run its vector body.
  unsigned Limit = From.Kind == Origin::Argument && R.oneIn(3) ? 72 : 8;
  if (Values == Style::Plain)
    return signedInteger(Width,
                         1 + R.below(From.Kind == Origin::Memory ? 40 : 5));
  if (Values == Style::Small)
    return signedInteger(Width, R.oneIn(4) ? 0 : R.below(Limit) - R.oneIn(8));
  return interestingInteger(Width, R);
}

APInt Input::makeFloat(const ScalarType &T, Random &R) const {
  const fltSemantics &Format = *T.Semantics;
  auto Convert = [&](APFloat Value) {
    bool Lost;
    Value.convert(Format, APFloat::rmNearestTiesToEven, &Lost);
    return Value;
  };
  APFloat Value = Convert(APFloat((1 + R.below(40)) / (R.oneIn(2) ? 2. : 10.)));
  if (Values <= Style::Small)
    return Value.bitcastToAPInt();
  switch (R.below(14)) {
  case 0:
  case 1:
    Value = APFloat::getZero(Format);
    break;
  case 2:
    Value = APFloat::getInf(Format);
    break;
  case 3:
    Value = APFloat::getQNaN(Format);
    break;
  case 4:
    Value = R.oneIn(2) ? APFloat::getSmallest(Format)
                       : APFloat::getSmallestNormalized(Format);
    break;
  case 5:
    Value = APFloat::getLargest(Format);
    break;
  case 6:
    Value = Convert(APFloat(1.));
    break;
  case 7:
  case 8:
    if (!Hints->Floats.empty())
      Value = Convert(R.pick(Hints->Floats));
    if (R.oneIn(3) && !Value.isNaN())
      Value.next(R.oneIn(2));
    break;
  case 9:
    Value.convertFromAPInt(interestingInteger(64, R), R.oneIn(2),
                           APFloat::rmNearestTiesToEven);
    break;
  case 10:
    if (!Cells.empty())
      if (const Cell &Other = R.pick(Cells); Other.Type.Semantics == &Format)
        Value = APFloat(Format, Other.Value.Bits);
    break;
  case 11:
    Value = Convert(APFloat(APFloat::IEEEdouble(), randomBits(64, R)));
    break;
  }
  if (Value.isNaN())
    Value = APFloat::getQNaN(Format);
  if (R.oneIn(3))
    Value.changeSign();
  return Value.bitcastToAPInt();
}

Lane Input::makePointer(const ScalarType &T, bool NonNull, bool IsExclusive,
                        Random &R) {
  Lane Pointer(T.Bits, State::Defined);
  bool Varies = Values != Style::Plain;
  if (Varies && !NonNull && R.oneIn(8))
    return Pointer;
  if (Varies && !IsExclusive && R.oneIn(3)) {
    SmallVector<ObjectId, 8> Candidates;
    for (auto [Id, O] : enumerate(Objects))
      if (O.IsUsed && !O.IsExclusive && O.Symbol == NoSymbol &&
          O.AddressSpace == T.AddressSpace && Id != AtNull)
        Candidates.push_back(Id);
    if (!Hints->Variables.empty() && T.AddressSpace == 0 &&
        (Candidates.empty() || R.oneIn(3))) {
      Pointer.Object = objectOf(R.pick(Hints->Variables), 0);
    } else if (!Candidates.empty()) {
      static constexpr int Offsets[] = {0, 0, 0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 16};
      Pointer.Object = R.pick(Candidates);
      Pointer.Bits =
          signedInteger(T.Bits, R.pick(Offsets) * (R.oneIn(3) ? -1 : 1));
    }
  }
  if (!Pointer.Object) {
    unsigned Skew =
        Values == Style::Hostile && R.oneIn(3) ? 1 << R.below(5) : 0;
    Pointer.Object = addObject({NoSymbol, T.AddressSpace, Skew, IsExclusive});
  }
  return Pointer;
}

unsigned Input::makeDecision(Decision What, Random &R) const {
  if (What != Decision::CallEffect)
    return Values == Style::Plain ? 0
                                  : R.below(What == Decision::VScale ? 3 : 8);
  if (Values >= Style::Mixed && R.oneIn(5))
    return unsigned(CallEffect::Unwinds) + R.below(2 + Hints->IsStrict);
  return R.below(unsigned(CallEffect::WritesAll) + 1);
}

Lane Input::valueOf(Cell &C) {
  C.IsUsed = true;
  Lane Value = C.Value;
  if (Value.Object) {
    Objects[Value.Object].IsUsed = true;
    Value.Bits += addressOf(Value.Object);
  }
  return Value;
}

Lane Input::draw(Origin From, const ScalarType &T,
                 ArrayRef<const ValueAttributes *> Attributes) {
  uint64_t Key = keyOf(From, T);
  auto [Found, IsNew] = CellsByOrigin.try_emplace(Key, Cells.size());
  if (!IsNew)
    return valueOf(Cells[Found->second]);

  Random R(mix(Seed, Key));
  // LLVM widens and merges loads as if no memory from outside held poison.
  bool MayBePoison = From.Kind != Origin::Choice &&
                     (From.Kind != Origin::Memory || Hints->IsStrict);
  bool NonNull = false, IsExclusive = false;
  const ConstantRange *Range = nullptr;
  for (const ValueAttributes *A : Attributes) {
    if (!A)
      continue;
    bool IsDereferenced = A->Dereferenceable || A->ByValSize || A->PointeeSize;
    MayBePoison &= !A->NoUndef && !IsDereferenced;
    NonNull |= A->NonNull || IsDereferenced;
    IsExclusive |= A->NoAlias || A->Writable;
    if (!A->Ranges.empty())
      Range = &R.pick(A->Ranges);
  }

  Lane Value;
  if (From.Kind == Origin::Choice)
    Value = APInt(8, makeDecision(Decision(From.Owner), R));
  else if (T.isPointer())
    Value = makePointer(T, NonNull, IsExclusive, R);
  else
    Value = T.isFloat() ? makeFloat(T, R) : makeInteger(From, T.Bits, R);
  if (Range && Range->getBitWidth() == T.Bits && !Range->isEmptySet() &&
      !Range->contains(Value.Bits))
    Value.Bits = Range->getLower() +
                 Value.Bits.urem(Range->getUpper() - Range->getLower());
  if (Value.Object && IsExclusive && From.Kind != Origin::Argument)
    Objects[Value.Object].IsNew = true;
  if (MayBePoison && Values == Style::Hostile && R.oneIn(5))
    Value = Lane(T.Bits, State::Poison);
  return valueOf(Cells.emplace_back(Cell{From, T, Value, MayBePoison}));
}

unsigned Input::decide(Decision What, int64_t Number) {
  return draw({Origin::Choice, uint64_t(What), Number}, {8})
      .Bits.getZExtValue();
}

void Input::drawInMemory(SeriesId Series, int64_t Offset, const ScalarType &T,
                         const ValueAttributes *Attributes) {
  for (unsigned I = 0; I < divideCeil(T.Bits, 8); ++I)
    if (CellsByByte.contains(keyOfByte(Series, Offset + I)))
      return;
  draw({Origin::Memory, Series, Offset}, T, {Attributes});
  layOut(Cells.back());
}

Byte Input::read(SeriesId Series, int64_t Offset) {
  auto Found = CellsByByte.find(keyOfByte(Series, Offset));
  if (Found == CellsByByte.end()) {
    drawInMemory(Series, Offset, {8}, nullptr);
    Found = CellsByByte.find(keyOfByte(Series, Offset));
  }
  Cell &C = Cells[Found->second];
  return byteOfLane(valueOf(C), Offset - C.From.Position, Facts->IsBigEndian);
}

} // namespace passlens::interp
