// The intrinsics and library functions that the interpreter knows, by name.

#include "interpreter/Lower.h"
#include "llvm/ADT/StringExtras.h"

namespace passlens::interp {

namespace {
using O = Operation;

struct Entry {
  /// The names are separated by spaces.
  StringRef Names;
  Opcode Meaning;
};

Opcode rounding(RoundingMode Mode) {
  return {O::Round, O::None, uint8_t(Mode)};
}
Opcode flagged(O Code, unsigned Flags) { return {Code, O::None, 0, Flags}; }

StringMap<Opcode> indexByName(std::initializer_list<Entry> Entries) {
  StringMap<Opcode> Index;
  for (const Entry &E : Entries)
    for (StringRef Name : split(E.Names, ' '))
      Index[Name] = E.Meaning;
  return Index;
}

/// These have the same name as an intrinsic and in the C library.
const StringMap<Opcode> &mathFunctions() {
  static const StringMap<Opcode> Index = indexByName({
      {"fabs", {O::FAbs}},
      {"copysign", {O::CopySign}},
      {"sqrt", {O::Sqrt}},
      {"fma", {O::FMA}},
      {"ldexp", {O::Ldexp}},
      {"floor", rounding(RoundingMode::TowardNegative)},
      {"ceil", rounding(RoundingMode::TowardPositive)},
      {"trunc", rounding(RoundingMode::TowardZero)},
      {"round", rounding(RoundingMode::NearestTiesToAway)},
      {"rint nearbyint roundeven", rounding(RoundingMode::NearestTiesToEven)},
      {"sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp "
       "exp2 exp10 expm1 log log2 log10 log1p pow cbrt erf hypot lround "
       "llround "
       "lrint llrint",
       {O::Unspecified}},
  });
  return Index;
}
} // namespace

Opcode intrinsicNamed(StringRef Name) {
  static const StringMap<Opcode> Index = indexByName({
      {"abs", {O::Abs}},
      {"smin", {O::SMin}},
      {"smax", {O::SMax}},
      {"umin", {O::UMin}},
      {"umax", {O::UMax}},
      {"ctpop", {O::CtPop}},
      {"ctlz", {O::Ctlz}},
      {"cttz", {O::Cttz}},
      {"bswap", {O::BSwap}},
      {"bitreverse", {O::BitReverse}},
      {"fshl", {O::FShl}},
      {"fshr", {O::FShr}},
      {"sadd.sat", {O::SAddSat}},
      {"uadd.sat", {O::UAddSat}},
      {"ssub.sat", {O::SSubSat}},
      {"usub.sat", {O::USubSat}},
      {"sshl.sat", {O::SShlSat}},
      {"ushl.sat", {O::UShlSat}},
      {"scmp", {O::SCmp}},
      {"ucmp", {O::UCmp}},
      {"sadd.with.overflow", {O::WithOverflow, O::Add, 0, NSW}},
      {"uadd.with.overflow", {O::WithOverflow, O::Add, 0, NUW}},
      {"ssub.with.overflow", {O::WithOverflow, O::Sub, 0, NSW}},
      {"usub.with.overflow", {O::WithOverflow, O::Sub, 0, NUW}},
      {"smul.with.overflow", {O::WithOverflow, O::Mul, 0, NSW}},
      {"umul.with.overflow", {O::WithOverflow, O::Mul, 0, NUW}},
      {"minnum minimumnum", {O::MinNum}},
      {"maxnum maximumnum", {O::MaxNum}},
      {"minimum", {O::Minimum}},
      {"maximum", {O::Maximum}},
      {"fmuladd", flagged(O::FMA, Approximate)},
      {"is.fpclass", {O::IsFPClass}},
      {"fptosi.sat", {O::FPToSISat}},
      {"fptoui.sat", {O::FPToUISat}},
      {"powi canonicalize objectsize is.constant eh.typeid.for",
       {O::Unspecified}},
      {"expect expect.with.probability ssa.copy threadlocal.address "
       "arithmetic.fence",
       {O::Identity}},
      {"donothing sideeffect pseudoprobe prefetch var.annotation fake.use "
       "experimental.noalias.scope.decl",
       {O::Nothing}},
      {"trap ubsantrap", {O::None}},
      {"frexp", {O::Frexp}},
      {"assume", {O::Assume}},
      {"lifetime.start", {O::LifetimeStart}},
      {"lifetime.end", {O::LifetimeEnd}},
      {"memcpy memcpy.inline", {O::MemCpy}},
      {"memmove", {O::MemMove}},
      {"memset memset.inline", {O::MemSet}},
      {"ptrmask", {O::PtrMask}},
      {"stacksave", {O::StackSave}},
      {"stackrestore", {O::StackRestore}},
      {"vscale", {O::VScale}},
      {"stepvector experimental.stepvector", {O::StepVector}},
      {"get.active.lane.mask", {O::ActiveLaneMask}},
      {"vector.reverse", {O::Reverse}},
      {"vector.extract", {O::ExtractVector}},
      {"vector.insert", {O::InsertVector}},
      {"vector.interleave2 vector.interleave3 vector.interleave4",
       {O::Interleave}},
      {"vector.deinterleave2 vector.deinterleave3 vector.deinterleave4",
       {O::Deinterleave}},
      {"vector.reduce.add", {O::Reduce, O::Add}},
      {"vector.reduce.mul", {O::Reduce, O::Mul}},
      {"vector.reduce.and", {O::Reduce, O::And}},
      {"vector.reduce.or", {O::Reduce, O::Or}},
      {"vector.reduce.xor", {O::Reduce, O::Xor}},
      {"vector.reduce.smin", {O::Reduce, O::SMin}},
      {"vector.reduce.smax", {O::Reduce, O::SMax}},
      {"vector.reduce.umin", {O::Reduce, O::UMin}},
      {"vector.reduce.umax", {O::Reduce, O::UMax}},
      {"vector.reduce.fadd", {O::Reduce, O::FAdd}},
      {"vector.reduce.fmul", {O::Reduce, O::FMul}},
      {"vector.reduce.fmin", {O::Reduce, O::MinNum}},
      {"vector.reduce.fmax", {O::Reduce, O::MaxNum}},
      {"vector.reduce.fminimum", {O::Reduce, O::Minimum}},
      {"vector.reduce.fmaximum", {O::Reduce, O::Maximum}},
      {"matrix.transpose", {O::Transpose}},
      {"experimental.get.vector.length", {O::VectorLength}},
      {"vp.merge", {O::Merge}},
      {"vp.load vp.gather", flagged(O::MaskedLoad, Predicated)},
      {"vp.store vp.scatter", flagged(O::MaskedStore, Predicated)},
      {"masked.load masked.gather", {O::MaskedLoad}},
      {"masked.store masked.scatter", {O::MaskedStore}},
  });
  Name.consume_front("llvm.");
  for (const StringMap<Opcode> *Table : {&Index, &mathFunctions()})
    if (auto Found = Table->find(Name); Found != Table->end())
      return Found->second;
  return {O::Unsupported};
}

Opcode libraryFunctionNamed(StringRef Name) {
  static const StringMap<Opcode> Index = indexByName({
      {"abs labs llabs", flagged(O::Abs, NSW)},
      {"ffs ffsl ffsll", {O::FindFirstSet}},
      {"fmin fminf fminl", flagged(O::MinNum, NoSignedZeros)},
      {"fmax fmaxf fmaxl", flagged(O::MaxNum, NoSignedZeros)},
      {"fmod fmodf fmodl", {O::FRem}},
      {"malloc _Znwm _Znam _Znwj _Znaj", {O::Malloc}},
      {"calloc", {O::Calloc}},
      {"realloc", {O::Realloc}},
      {"free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm", {O::Free}},
      {"memcpy", {O::MemCpy}},
      {"memmove", {O::MemMove}},
      {"memset", {O::MemSet}},
      {"memcmp", {O::MemCmp}},
      {"bcmp", flagged(O::MemCmp, Approximate)},
      {"memchr", {O::MemChr}},
      {"strlen", {O::StrLen}},
      {"strcmp strncmp", {O::StrCmp}},
      {"strchr", {O::StrChr}},
      {"strcpy", {O::StrCpy}},
      {"stpcpy", flagged(O::StrCpy, ReturnsEnd)},
      {"printf fprintf puts putchar", {O::Print}},
      {"abort exit _Exit _ZSt9terminatev __cxa_throw", {O::None}},
  });
  if (auto Found = Index.find(Name); Found != Index.end())
    return Found->second;
  // The variants for float and long double end in `f` and `l`.
  bool HasSuffix = Name.ends_with("f") || Name.ends_with("l");
  for (StringRef Stem : {Name, Name.drop_back(HasSuffix)})
    if (auto Found = mathFunctions().find(Stem); Found != mathFunctions().end())
      return Found->second;
  return {O::Unsupported};
}

} // namespace passlens::interp
