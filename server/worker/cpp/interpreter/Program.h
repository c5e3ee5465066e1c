// A module in the form that the interpreter runs. It refers to no value of the
// IR, so it stays valid while passes change the module, and threads can share
// it. Two states of a module share the functions that are the same in both.

#ifndef PASSLENS_INTERPRETER_PROGRAM_H
#define PASSLENS_INTERPRETER_PROGRAM_H

#include "interpreter/Lanes.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Metadata.h"
#include "llvm/Support/ModRef.h"
#include <map>

namespace passlens::interp {

/// What an instruction, an intrinsic or a library function does.
enum class Operation : uint8_t {
  // clang-format off
  // These work on integers, lane by lane.
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, ICmp,
  Trunc, ZExt, SExt, Abs, SMin, SMax, UMin, UMax, CtPop, Ctlz, Cttz, BSwap,
  BitReverse, FShl, FShr, SAddSat, UAddSat, SSubSat, USubSat, SShlSat, UShlSat,
  SCmp, UCmp, FindFirstSet,
  // These work on floating-point numbers, lane by lane.
  FAdd, FSub, FMul, FDiv, FRem, FMA, Sqrt, Ldexp, FPCast, SIToFP, UIToFP, FNeg,
  FAbs, CopySign, MinNum, MaxNum, Minimum, Maximum, Round, FCmp, IsFPClass,
  FPToSI, FPToUI, FPToSISat, FPToUISat,
  // The result of this is not specified exactly, as that of `sin` is not.
  Unspecified,
  // These are constants and parameters.
  Literal, Splat, Aggregate, GlobalAddress, Parameter,
  // These are the other instructions.
  Phi, Select, Freeze, BitCast, AddrSpaceCast, PtrToInt, IntToPtr, ComparePointers, GEP,
  ExtractElement, InsertElement, Shuffle, ExtractValue, InsertValue, Alloca,
  Load, Store, AtomicRMW, CmpXchg, Call, LandingPad, Branch, Switch, Return,
  Resume, Unreachable,
  // These are the other intrinsics.
  Nothing, Identity, WithOverflow, Frexp, Assume, LifetimeStart, LifetimeEnd, MemCpy,
  MemMove, MemSet, PtrMask, StackSave, StackRestore, VScale, StepVector,
  ActiveLaneMask, Reverse, ExtractVector, InsertVector, Interleave,
  Deinterleave, Transpose, VectorLength, Merge, Reduce, MaskedLoad, MaskedStore,
  // These are the other library functions.
  Malloc, Calloc, Realloc, Free, MemCmp, MemChr, StrLen, StrCmp, StrChr, StrCpy,
  Print,
  // The callee is an ordinary function.
  None,
  Unsupported,
  // clang-format on
};

inline bool isLanewise(Operation Code) {
  return Code <= Operation::Unspecified;
}

enum Flag : unsigned {
  NUW = 1 << 0,
  /// On a `getelementptr` this stands for `nusw`.
  NSW = 1 << 1,
  Exact = 1 << 2,
  Disjoint = 1 << 3,
  NonNegative = 1 << 4,
  SameSign = 1 << 5,
  InBounds = 1 << 6,
  NoNaNs = 1 << 7,
  NoInfs = 1 << 8,
  NoSignedZeros = 1 << 9,
  /// The operation has `reassoc`, `contract`, `arcp` or `afn`.
  Approximate = 1 << 10,
  FlushesDenormals = 1 << 11,
  /// The function has an attribute such as "no-nans-fp-math".
  UnsafeMath = 1 << 12,
  InvariantLoad = 1 << 13,
  TailCall = 1 << 14,
  /// A library function returns the end of what it wrote, as `stpcpy` does.
  ReturnsEnd = 1 << 15,
  /// The last operands are a mask and the number of active lanes.
  Predicated = 1 << 16,
};

/// An operation, and what selects among its variants.
struct Opcode {
  Operation Code = Operation::None;
  /// This is the operation that a reduction or an `atomicrmw` applies.
  Operation Inner = Operation::None;
  /// This is a comparison's predicate, or a rounding mode.
  uint8_t Predicate = 0;
  unsigned Flags = 0;
};

/// What the attributes of a parameter or a result, or the metadata of a load,
/// promise about a value.
struct ValueAttributes {
  bool NoUndef = false, NonNull = false;
  uint64_t Alignment = 1, Dereferenceable = 0, DereferenceableOrNull = 0;
  /// If there are ranges, the value must lie in one of them.
  SmallVector<ConstantRange, 0> Ranges;
  FPClassTest NoFPClass = fcNone;

  bool NoAlias = false, Returned = false, Writable = false, NoFree = false;
  bool DeadOnReturn = false, DeadOnUnwind = false;
  ModRefInfo Access = ModRefInfo::ModRef;
  /// These say in which ways the callee may capture the pointer in full.
  bool MayStore = true, MayReturn = true, MayReadAddress = true;
  bool CapturesNothing = false;
  std::optional<uint64_t> ByValSize;
  /// LLVM takes this much of an `sret` or `byref` argument as dereferenceable,
  /// but also passes poison for an unused one.
  uint64_t PointeeSize = 0;
  SmallVector<std::pair<int64_t, int64_t>, 0> Initializes;
};

/// The kinds of memory that a call may access.
struct Effects {
  ModRefInfo Arguments = ModRefInfo::ModRef, Inaccessible = ModRefInfo::ModRef,
             Other = ModRefInfo::ModRef;

  Effects operator&(const Effects &E) const {
    return {Arguments & E.Arguments, Inaccessible & E.Inaccessible,
            Other & E.Other};
  }
};

enum FunctionFlag : unsigned {
  NoUnwind = 1 << 0,
  NoReturn = 1 << 1,
  WillReturn = 1 << 2,
  MustProgress = 1 << 3,
  NoFree = 1 << 4,
  NoRecurse = 1 << 5,
  NullIsValid = 1 << 6,
  /// The function has `allockind`, `allocsize` or `allocalign`.
  Allocator = 1 << 7,
  /// An attribute names another function that may be called in its place.
  HasVariants = 1 << 8,
  Speculatable = 1 << 9,
};

/// The attributes of a function or of a call.
struct CallAttributes {
  Effects Memory;
  unsigned Flags = 0;
  /// These flags apply to each floating-point operation of the function.
  unsigned MathFlags = 0;
  unsigned MinVScale = 1, MaxVScale = 16;
  const ValueAttributes *Result = nullptr;
  SmallVector<const ValueAttributes *, 4> Parameters;
  /// This names an attribute that the interpreter does not model.
  StringRef Unsupported;

  const ValueAttributes *parameter(size_t Index) const {
    return Index < Parameters.size() ? Parameters[Index] : nullptr;
  }
};

using SymbolId = int;
constexpr SymbolId NoSymbol = -1;
/// Accesses with the same TBAA and scope metadata have the same class. Zero is
/// the class of those with none.
using AliasClass = uint32_t;

/// A parameter, an instruction or a constant. Its index in its function is also
/// the number of the register that holds its value.
struct Op : Opcode {
  const ValueType *Type = nullptr;
  SmallVector<unsigned, 3> Operands;
  /// The meaning of these depends on the operation. See LowerFunction.cpp.
  SmallVector<int64_t, 2> Immediates;
  Lanes Constant;
  /// This is the global that the operation names or calls directly.
  SymbolId Symbol = NoSymbol;
  AliasClass Class = 0;
  const ValueAttributes *Metadata = nullptr;
  const CallAttributes *Attributes = nullptr;
  /// This is the function type of a call.
  const llvm::Type *Signature = nullptr;
  /// This is the value's name with its `%`, or what is unsupported about it.
  StringRef Text;
};

/// The positions of a call's immediates.
enum CallImmediate {
  NumArguments,
  CallingConvention,
  /// The destinations are negative unless the call is an `invoke`.
  NormalDestination,
  UnwindDestination,
  /// From here on come triples. For each bundle of `llvm.assume` they hold its
  /// kind, its first operand and the number of its operands. For each field of
  /// a `!tbaa.struct` they hold its offset, its size and its alias class.
  FirstTriple,
};

/// The kinds of operand bundle that `llvm.assume` may have.
enum class Assumption { Align, NonNull, Dereferenceable, NoUndef };

struct LoweredGlobal {
  /// The name has its `@`.
  StringRef Name;
  bool IsFunction = false, IsLocal = false, HasUnnamedAddress = false;
  /// This is false for a declaration, and for a definition that the linker may
  /// replace with a different one.
  bool IsDefined = false;
  bool HasBody = false;
  /// The inliner has left only an `unreachable` in this unused function.
  bool AwaitsDeletion = false;
  StringRef Unsupported;
  /// Globals with equal hashes behave the same.
  uint64_t Hash = 0;
  SmallVector<SymbolId, 4> Uses;

  // The following describe a function.
  const Type *Signature = nullptr;
  const ValueType *ResultType = nullptr;
  unsigned CallingConvention = 0;
  const CallAttributes *Attributes = nullptr;
  Opcode Builtin;
  bool IsIntrinsic = false;
  /// The parameters come first, then the instructions, then the constants.
  std::vector<Op> Ops;
  unsigned NumParameters = 0, FirstConstant = 0;

  // The following describe a variable.
  bool IsConstant = false;
  unsigned AddressSpace = 0;
  uint64_t Size = 0, Alignment = 1;
  /// These hold the initializer byte by byte. Both are empty if it is all zero.
  std::vector<uint8_t> Bytes;
  std::vector<State> States;
  struct Relocation {
    SymbolId Symbol;
    int64_t Addend;
    unsigned Size;
  };
  /// These are the addresses in the initializer, by their offset.
  std::map<uint64_t, Relocation> Relocations;
};

/// What all states of one module have in common.
struct ModuleFacts {
  bool IsBigEndian = false, HasScalableVectors = false,
       HasAddressSpaces = false;
  unsigned NarrowestPointer = 64;
  /// A GPU's code cannot write to the objects in these.
  SmallVector<unsigned, 3> ConstantAddressSpaces;
  std::vector<AAMDNodes> AliasClasses{AAMDNodes()};
};

struct Program {
  const ModuleFacts *Facts = nullptr;
  std::vector<std::shared_ptr<const LoweredGlobal>> Globals;
  bool HasConstructors = false;

  const LoweredGlobal *find(SymbolId Symbol) const {
    return size_t(Symbol) < Globals.size() ? Globals[Symbol].get() : nullptr;
  }
};

} // namespace passlens::interp

#endif
