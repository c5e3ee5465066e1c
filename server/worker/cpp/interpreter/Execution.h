// What one execution of a function did, as far as its caller and the functions
// outside the module could tell.

#ifndef PASSLENS_INTERPRETER_EXECUTION_H
#define PASSLENS_INTERPRETER_EXECUTION_H

#include "interpreter/Memory.h"

namespace passlens::interp {

/// An operation of a function.
struct Location {
  const LoweredGlobal *Function = nullptr;
  unsigned Index = 0;
};

/// An object at one moment.
struct ObjectSnapshot {
  Contents Data;
  uint64_t Address;
  int64_t Begin, End;
  /// This is false if whoever takes the snapshot may not read the object.
  bool IsVisible;
};
using MemorySnapshot = SmallVector<std::pair<ObjectId, ObjectSnapshot>, 0>;

/// The memory behind an argument of the current or of an earlier outside call.
struct Pointee {
  unsigned Call, Argument;
  /// This counts the bytes from the pointer on.
  int64_t Size;
  bool IsRead, IsWritten;
};

/// A call of a function outside the module, which has side effects.
struct OutsideCall {
  /// This is the operation of the entry function that leads to the call.
  unsigned InEntry;
  /// The callee is a symbol, or else an object of the input.
  SymbolId Symbol;
  ObjectId Indirect;
  SmallVector<Lanes, 2> Arguments;
  SmallVector<const ValueType *, 2> Types;
  /// These arguments are passed `byval`, so their addresses do not matter.
  SmallVector<unsigned, 0> ByValue;
  /// LLVM may turn a call of a library function into another.
  bool IsLibrary = false;
  /// The call may end the program, so no later undefined behavior excuses what
  /// happened up to it.
  bool MayExit = false;
  bool ReadsAll = false;
  MemorySnapshot Memory;

  // The source decides what the callee does, and the target sees the same.
  CallEffect Effect = CallEffect::None;
  SmallVector<Pointee, 1> Pointees;
  SmallVector<ObjectId, 0> NotWritten;
  /// This is the argument that the callee returns or frees.
  unsigned ChosenArgument = 0;

  bool hasSameCallee(const OutsideCall &Other) const {
    return Symbol == Other.Symbol && Indirect == Other.Indirect;
  }
};

struct Execution {
  enum Ending {
    Running,
    Returned,
    Unwound,
    /// The last outside call did not return.
    Exited,
    UndefinedBehavior,
    /// The interpreter cannot tell what happens next.
    Unknown,
    OutOfSteps,
    Unsupported,
  } End = Running;
  /// For undefined behavior and what is unsupported, this says what it was.
  StringRef Reason;
  Location Where;
  /// This is the operation of the entry function that ran last.
  unsigned LastOfEntry = 0;
  Lanes Result;
  unsigned VScale = 1;
  std::vector<OutsideCall> Calls;
  /// These callees had calls without side effects, which may go, merge or move.
  SmallVector<SymbolId, 2> Unordered;
  /// A call had an attribute that lets passes call another function instead.
  bool CalledVariants = false;
  MemorySnapshot Memory;
  uint64_t Steps = 0;
  /// The execution made this many of the choices that ChoiceBits can hold.
  unsigned NumChoiceBits = 0;

  bool isConclusive() const {
    return End == Returned || End == Unwound || End == Exited;
  }
};

/// Hears of what happens during an execution.
class ExecutionListener {
public:
  virtual ~ExecutionListener() = default;
  /// This is called once, with the arguments of the entry function.
  virtual void called(ArrayRef<Lanes>) {}
  /// This is called for each instruction of the entry function with a value.
  virtual void computed(unsigned /*Index*/, const Lanes &) {}
  virtual void entered(const LoweredGlobal &) {}
  virtual void branched(Location, uint64_t /*Outcome*/) {}
  virtual void compared(const APInt &, const APInt &) {}
};

struct ExecutionOptions {
  /// This is null for the source. The target gets the source's execution, whose
  /// outside calls it replays.
  const Execution *Source = nullptr;
  /// The program is the other one of the comparison.
  const Program *Counterpart = nullptr;
  /// A pass may have changed what internal functions and variables mean.
  bool IsInterprocedural = false;
  /// The target is held to the letter of the LangRef, also where LLVM's passes
  /// depart from it, as they do for undef.
  bool IsStrict = false;
  /// The program runs for its own sake, and makes its choices as a target does.
  bool IsAlone = false;
  uint64_t MaxSteps = 0;
  /// The source takes the values of narrow `freeze`s from these bits.
  unsigned ChoiceBits = 0;
  /// Where these are given, the arguments are not drawn from the input.
  ArrayRef<std::optional<Lanes>> Arguments;
  ExecutionListener *Listener = nullptr;
};

constexpr unsigned MaxChoiceBits = 4;

Execution execute(const Program &P, SymbolId Entry, Input &In,
                  const ExecutionOptions &Options);
/// Returns whether a pass may change the address of a global.
bool isMovable(ObjectId Id, const Input &In, const Program &P,
               const ExecutionOptions &Options);

} // namespace passlens::interp

#endif
