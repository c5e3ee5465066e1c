#include "interpreter/Arithmetic.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/KnownBits.h"
#include <cmath>

namespace passlens::interp {

static Lane evaluateInteger(const LaneOperation &Op,
                            ArrayRef<const Lane *> Operands) {
  const APInt &A = Operands[0]->Bits;
  const APInt &B = Operands[Operands.size() > 1]->Bits;
  unsigned Width = Op.To.Bits;
  auto Has = [&](Flag F) { return bool(Op.Flags & F); };
  auto Unless = [&](bool IsPoison, APInt Result) {
    return IsPoison ? Lane(Width, State::Poison) : Lane(std::move(Result));
  };
  auto Wrapping = [&](APInt Result, auto Signed, auto Unsigned) {
    bool SignedWrap = false, UnsignedWrap = false;
    if (Has(NSW))
      std::ignore = (A.*Signed)(B, SignedWrap);
    if (Has(NUW))
      std::ignore = (A.*Unsigned)(B, UnsignedWrap);
    return Unless(SignedWrap || UnsignedWrap, std::move(Result));
  };
  auto Order = [&](bool IsLess) {
    return signedInteger(Width, A == B ? 0 : IsLess ? -1 : 1);
  };
  // For `abs`, `ctlz` and `cttz`, the second operand asks for poison.
  bool EdgeIsPoison = Operands.size() > 1 ? B.isOne() : Has(NSW);

  switch (Op.Code) {
  case Operation::Add:
    return Wrapping(A + B, &APInt::sadd_ov, &APInt::uadd_ov);
  case Operation::Sub:
    return Wrapping(A - B, &APInt::ssub_ov, &APInt::usub_ov);
  case Operation::Mul:
    return Wrapping(A * B, &APInt::smul_ov, &APInt::umul_ov);
  case Operation::UDiv:
    return Unless(Has(Exact) && !A.urem(B).isZero(), A.udiv(B));
  case Operation::SDiv:
    return Unless(Has(Exact) && !A.srem(B).isZero(), A.sdiv(B));
  case Operation::URem:
    return A.urem(B);
  case Operation::SRem:
    return A.srem(B);
  case Operation::Shl: {
    APInt Result = A.shl(B);
    return Unless(B.uge(Width) || (Has(NUW) && Result.lshr(B) != A) ||
                      (Has(NSW) && Result.ashr(B) != A),
                  Result);
  }
  case Operation::LShr:
  case Operation::AShr: {
    APInt Result = Op.Code == Operation::LShr ? A.lshr(B) : A.ashr(B);
    return Unless(B.uge(Width) || (Has(Exact) && Result.shl(B) != A), Result);
  }
  case Operation::And:
    return A & B;
  case Operation::Or:
    return Unless(Has(Disjoint) && A.intersects(B), A | B);
  case Operation::Xor:
    return A ^ B;
  case Operation::ICmp:
    return Unless(
        Has(SameSign) && A.isNegative() != B.isNegative(),
        APInt(1, ICmpInst::compare(A, B, CmpInst::Predicate(Op.Predicate))));
  case Operation::Trunc:
    return Unless((Has(NUW) && !A.isIntN(Width)) ||
                      (Has(NSW) && !A.isSignedIntN(Width)),
                  A.trunc(Width));
  case Operation::ZExt:
    return Unless(Has(NonNegative) && A.isNegative(), A.zext(Width));
  case Operation::SExt:
    return A.sext(Width);
  case Operation::Abs:
    return Unless(EdgeIsPoison && A.isMinSignedValue(), A.abs());
  case Operation::SMin:
    return APIntOps::smin(A, B);
  case Operation::SMax:
    return APIntOps::smax(A, B);
  case Operation::UMin:
    return APIntOps::umin(A, B);
  case Operation::UMax:
    return APIntOps::umax(A, B);
  case Operation::CtPop:
    return signedInteger(Width, A.popcount());
  case Operation::Ctlz:
    return Unless(EdgeIsPoison && A.isZero(),
                  signedInteger(Width, A.countl_zero()));
  case Operation::Cttz:
    return Unless(EdgeIsPoison && A.isZero(),
                  signedInteger(Width, A.countr_zero()));
  case Operation::FindFirstSet:
    return signedInteger(Width, A.isZero() ? 0 : A.countr_zero() + 1);
  case Operation::BSwap:
    return A.byteSwap();
  case Operation::BitReverse:
    return A.reverseBits();
  case Operation::FShl:
    return A.concat(B).extractBits(Width,
                                   Width - Operands[2]->Bits.urem(Width));
  case Operation::FShr:
    return A.concat(B).extractBits(Width, Operands[2]->Bits.urem(Width));
  case Operation::SAddSat:
    return A.sadd_sat(B);
  case Operation::UAddSat:
    return A.uadd_sat(B);
  case Operation::SSubSat:
    return A.ssub_sat(B);
  case Operation::USubSat:
    return A.usub_sat(B);
  case Operation::SShlSat:
    return Unless(B.uge(Width), A.isZero() ? A : A.sshl_sat(B));
  case Operation::UShlSat:
    return Unless(B.uge(Width), A.isZero() ? A : A.ushl_sat(B));
  case Operation::SCmp:
    return Order(A.slt(B));
  case Operation::UCmp:
    return Order(A.ult(B));
  default:
    llvm_unreachable("the operation is not one on integers");
  }
}

FPClassTest classesOf(const Lane &L, const ScalarType &T) {
  if (L.Is == State::Similar)
    return fcNan;
  return L.isDefined() ? APFloat(*T.Semantics, L.Bits).classify() : fcAllFlags;
}

void applyFastMath(unsigned Flags, const ScalarType &T, bool IsSource,
                   Lane &L) {
  if (!(Flags & (NoNaNs | NoInfs | NoSignedZeros | UnsafeMath)) ||
      !T.isFloat() || L.isPoison())
    return;
  FPClassTest Classes = classesOf(L, T);
  FPClassTest Forbidden =
      (Flags & NoNaNs ? fcNan : fcNone) | (Flags & NoInfs ? fcInf : fcNone);
  FPClassTest Open = Forbidden | (Flags & NoSignedZeros ? fcZero : fcNone) |
                     (Flags & UnsafeMath ? fcNan | fcInf | fcZero : fcNone);
  if ((Classes & ~Forbidden) == fcNone)
    L.Is = State::Poison;
  else if (IsSource && (Classes & Open) != fcNone)
    L.Is = State::Unknown;
}

/// Any larger exponent overflows or underflows every format.
static constexpr unsigned MaxExponentBits = 20;

static std::optional<APFloat> squareRoot(APFloat Value) {
  const fltSemantics &Semantics = Value.getSemantics();
  unsigned Precision = APFloat::semanticsPrecision(Semantics);
  // A double has enough digits for the second rounding to do no harm.
  if (Precision > 53)
    return std::nullopt;
  bool Lost;
  Value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Lost);
  APFloat Root(std::sqrt(Value.convertToDouble()));
  Root.convert(Semantics, APFloat::rmNearestTiesToEven, &Lost);
  return Root;
}

/// Returns nothing where the result is not specified.
static std::optional<APFloat> computeFloat(const LaneOperation &Op,
                                           ArrayRef<APFloat> In,
                                           const APInt &LastOperand) {
  constexpr RoundingMode Nearest = RoundingMode::NearestTiesToEven;
  APFloat Result = In.empty() ? APFloat(*Op.To.Semantics) : In[0];
  bool Lost;
  switch (Op.Code) {
  case Operation::FAdd:
    return In[0] + In[1];
  case Operation::FSub:
    return In[0] - In[1];
  case Operation::FMul:
    return In[0] * In[1];
  case Operation::FDiv:
    return In[0] / In[1];
  case Operation::FRem:
    Result.mod(In[1]);
    return Result;
  case Operation::FMA:
    Result.fusedMultiplyAdd(In[1], In[2], Nearest);
    return Result;
  case Operation::Sqrt:
    return squareRoot(Result);
  case Operation::Ldexp:
    return scalbn(Result,
                  LastOperand.sext(MaxExponentBits + LastOperand.getBitWidth())
                      .truncSSat(MaxExponentBits)
                      .getSExtValue(),
                  Nearest);
  case Operation::FPCast:
    Result.convert(*Op.To.Semantics, Nearest, &Lost);
    return Result;
  case Operation::SIToFP:
  case Operation::UIToFP:
    Result.convertFromAPInt(LastOperand, Op.Code == Operation::SIToFP, Nearest);
    return Result;
  case Operation::FNeg:
    return neg(Result);
  case Operation::FAbs:
    return abs(Result);
  case Operation::CopySign:
    return APFloat::copySign(Result, In[1]);
  case Operation::MinNum:
  case Operation::MaxNum:
    // The order of the two zeros has changed between versions of LLVM.
    if (In[0].isZero() && In[1].isZero() && !In[0].bitwiseIsEqual(In[1]))
      return std::nullopt;
    return Op.Code == Operation::MinNum ? minnum(In[0], In[1])
                                        : maxnum(In[0], In[1]);
  case Operation::Minimum:
    return minimum(In[0], In[1]);
  case Operation::Maximum:
    return maximum(In[0], In[1]);
  case Operation::Round:
    Result.roundToIntegral(RoundingMode(Op.Predicate));
    return Result;
  default:
    llvm_unreachable("the operation has no floating-point result");
  }
}

static Lane floatToInteger(const LaneOperation &Op, const APFloat &Value) {
  bool IsUnsigned =
      Op.Code == Operation::FPToUI || Op.Code == Operation::FPToUISat;
  APSInt Result(Op.To.Bits, IsUnsigned);
  bool IsExact;
  // A number that does not fit is saturated, and a NaN becomes zero.
  bool Fits = Value.convertToInteger(Result, APFloat::rmTowardZero, &IsExact) !=
              APFloat::opInvalidOp;
  if (!Fits && (Op.Code == Operation::FPToSI || Op.Code == Operation::FPToUI))
    return Lane(Op.To.Bits, State::Poison);
  return APInt(Result);
}

static Lane evaluateFloat(const LaneOperation &Op,
                          ArrayRef<const Lane *> Operands) {
  const Lane Poison(Op.To.Bits, State::Poison);
  const Lane Unknown(Op.To.Bits, State::Unknown);
  size_t NumFloats = Operands.size();
  if (Op.Code == Operation::Ldexp || Op.Code == Operation::IsFPClass)
    NumFloats = 1;
  else if (!Op.From.isFloat())
    NumFloats = 0;
  SmallVector<APFloat, 3> In;
  FPClassTest Classes = fcNone;
  for (const Lane *Operand : Operands.take_front(NumFloats)) {
    In.emplace_back(*Op.From.Semantics, Operand->Bits);
    Classes |= In.back().classify();
    // Some bit patterns of x86_fp80 are no numbers at all.
    if (Op.From.Bits == 80 && In.back().bitcastToAPInt() != Operand->Bits)
      return Unknown;
  }
  auto Has = [&](FPClassTest Class) { return (Classes & Class) != fcNone; };
  if ((Op.Flags & NoNaNs && Has(fcNan)) || (Op.Flags & NoInfs && Has(fcInf)) ||
      (Op.Flags & NonNegative && Operands[0]->Bits.isNegative()))
    return Poison;
  if ((Op.Flags & FlushesDenormals && Has(fcSubnormal)) ||
      (Op.IsSource && Op.Flags & UnsafeMath && Has(fcNan | fcInf)))
    return Unknown;

  switch (Op.Code) {
  case Operation::FCmp:
    return APInt(
        1, FCmpInst::compare(In[0], In[1], CmpInst::Predicate(Op.Predicate)));
  case Operation::IsFPClass: {
    auto Mask = FPClassTest(Operands[1]->Bits.getZExtValue());
    FPClassTest Possible = classesOf(*Operands[0], Op.From);
    bool Any = (Possible & Mask) != fcNone, All = (Possible & ~Mask) == fcNone;
    return Any == All ? Lane(APInt(1, All)) : Unknown;
  }
  case Operation::FPToSI:
  case Operation::FPToUI:
  case Operation::FPToSISat:
  case Operation::FPToUISat:
    return floatToInteger(Op, In[0]);
  default:
    break;
  }

  bool KeepsPayload = Op.Code == Operation::FNeg ||
                      Op.Code == Operation::FAbs ||
                      Op.Code == Operation::CopySign;
  if (!KeepsPayload && Has(fcSNan))
    return Unknown;
  if (Op.IsSource) {
    bool IsArithmetic = Op.Code <= Operation::UIToFP;
    bool SignIsOpen =
        Op.Code == Operation::CopySign && Operands[1]->Is == State::Similar;
    if (SignIsOpen || (IsArithmetic && Op.Flags & (Approximate | UnsafeMath)) ||
        (Op.Flags & (NoSignedZeros | UnsafeMath) && Has(fcZero)))
      return Unknown;
  }
  std::optional<APFloat> Result = computeFloat(Op, In, Operands.back()->Bits);
  if (!Result || (Op.Flags & FlushesDenormals && Result->isDenormal()))
    return Unknown;
  Lane L(Result->bitcastToAPInt());
  if (Op.IsSource && Result->isNaN() &&
      (!KeepsPayload || Operands[0]->Is == State::Similar))
    L.Is = State::Similar;
  applyFastMath(Op.Flags, Op.To, Op.IsSource, L);
  return L;
}

/// Returns whether the result is the same for all that the lanes stand for.
static bool choicesCancel(const LaneOperation &Op,
                          ArrayRef<const Lane *> Operands) {
  if (Operands.size() != 2)
    return false;
  const Lane &A = *Operands[0], &B = *Operands[1];
  if (Op.Code == Operation::ICmp && A.Is == State::Similar && B.isDefined())
    return B.Bits.isZero() && !(Op.Flags & SameSign);
  return Op.Code == Operation::Sub && !(Op.Flags & (NSW | NUW)) &&
         A.Is == State::Address && B.Is == State::Address &&
         A.Object == B.Object;
}

/// Computes the bits that are the same for all choices of the operands, where
/// no choice makes poison.
static std::optional<KnownBits>
computeKnownBits(const LaneOperation &Op, ArrayRef<const Lane *> Operands) {
  if (Op.Flags || Op.From.Bits > 64 || Op.To.Bits > 64)
    return std::nullopt;
  SmallVector<KnownBits, 2> In;
  for (const Lane *L : Operands) {
    if (!L->isDefined() && L->Is != State::Undef && L->Is != State::Frozen)
      return std::nullopt;
    APInt Mask = signedInteger(L->width(), L->isDefined() ? -1 : L->KnownMask);
    KnownBits &Known = In.emplace_back(L->width());
    Known.One = L->Bits & Mask;
    Known.Zero = ~L->Bits & Mask;
  }
  const KnownBits &A = In.front(), &B = In.back();
  if (Op.Code >= Operation::Shl && Op.Code <= Operation::AShr &&
      B.getMaxValue().uge(Op.To.Bits))
    return std::nullopt;
  switch (Op.Code) {
  case Operation::Add:
  case Operation::Sub:
    return KnownBits::computeForAddSub(Op.Code == Operation::Add, false, false,
                                       A, B);
  case Operation::Mul:
    return KnownBits::mul(A, B);
  case Operation::UDiv:
    return KnownBits::udiv(A, B);
  case Operation::URem:
    return KnownBits::urem(A, B);
  case Operation::Shl:
    return KnownBits::shl(A, B);
  case Operation::LShr:
    return KnownBits::lshr(A, B);
  case Operation::AShr:
    return KnownBits::ashr(A, B);
  case Operation::And:
    return A & B;
  case Operation::Or:
    return A | B;
  case Operation::Xor:
    return A ^ B;
  case Operation::Trunc:
  case Operation::ZExt:
    return A.zextOrTrunc(Op.To.Bits);
  case Operation::SExt:
    return A.sext(Op.To.Bits);
  case Operation::ICmp: {
    auto Predicate = CmpInst::Predicate(Op.Predicate);
    bool IsSigned = CmpInst::isSigned(Predicate);
    for (bool Holds : {true, false})
      if (ConstantRange::fromKnownBits(A, IsSigned)
              .icmp(Holds ? Predicate : CmpInst::getInversePredicate(Predicate),
                    ConstantRange::fromKnownBits(B, IsSigned)))
        return KnownBits::makeConstant(APInt(1, Holds));
    return KnownBits(1);
  }
  default:
    return std::nullopt;
  }
}

static Lane evaluateWithChoices(const LaneOperation &Op,
                                ArrayRef<const Lane *> Operands) {
  std::optional<KnownBits> Known;
  if (Op.IsStrict && Op.Code < Operation::FAdd)
    Known = computeKnownBits(Op, Operands);
  if (!Known)
    return Lane(Op.To.Bits, State::Unknown);
  if (Known->isConstant())
    return Known->getConstant();
  bool IsUndef =
      any_of(Operands, [](auto *L) { return L->Is == State::Undef; });
  Lane Result(Known->One, IsUndef ? State::Undef : State::Frozen);
  Result.KnownMask = (Known->One | Known->Zero).getZExtValue();
  return Result;
}

Lane evaluate(const LaneOperation &Op, ArrayRef<const Lane *> Operands) {
  bool IsExact = true;
  for (auto [Index, Operand] : enumerate(Operands)) {
    if (Operand->isPoison())
      return Lane(Op.To.Bits, State::Poison);
    bool IsAnyNaN = Operand->Is == State::Similar && Op.From.isFloat() &&
                    (Index == 0 || Op.Code != Operation::Ldexp);
    IsExact &= Operand->isDefined() || IsAnyNaN;
  }
  if (Op.Code == Operation::Unspecified ||
      (!IsExact && !choicesCancel(Op, Operands)))
    return evaluateWithChoices(Op, Operands);
  return Op.Code < Operation::FAdd ? evaluateInteger(Op, Operands)
                                   : evaluateFloat(Op, Operands);
}

} // namespace passlens::interp
