// The state of a running execution. Only this folder uses it.
//
// An execution is the source or the target of a comparison. The source must
// notice all undefined behavior, and may end when in doubt, since then the
// input is merely not compared. The target must report undefined behavior only
// where it is certain.

#ifndef PASSLENS_INTERPRETER_INTERPRETER_H
#define PASSLENS_INTERPRETER_INTERPRETER_H

#include "interpreter/Arithmetic.h"
#include "interpreter/Execution.h"

namespace passlens::interp {

class Interpreter {
public:
  Interpreter(const Program &P, Input &In, const ExecutionOptions &Options)
      : P(P), In(In), Options(Options),
        IsSource(!Options.Source && !Options.IsAlone),
        NextAddress(In.firstLocalAddress()) {}
  Execution run(SymbolId Entry);

private:
  using Values = SmallVector<Lanes, 4>;

  /// The registers of a running function.
  struct Frame {
    const LoweredGlobal &Function;
    std::vector<Lanes> Registers;
    SmallVector<Object *, 8> Allocas;
  };

  /// A call, with the attributes of its site and of its callee.
  struct Call {
    const Op *Site;
    const LoweredGlobal *Callee;
    Values Arguments;
    SmallVector<const ValueType *, 4> Types;
    const ValueType *ResultType;
    SmallVector<const CallAttributes *, 2> Attributes;
    Effects Memory;
    unsigned Flags = 0;
    /// The callee is a symbol, or else an object of the input.
    SymbolId Symbol = NoSymbol;
    ObjectId Indirect = 0;

    SmallVector<const ValueAttributes *, 2> parameter(size_t Index) const;
    SmallVector<const ValueAttributes *, 2> result() const;
  };

  /// What a running call has promised about the memory that it accesses.
  struct Scope {
    const Call *Active;
    /// The objects and the tags from these on were made during the call.
    ObjectId FirstObject;
    TagId FirstTag, EndTag;
    /// These are the caller's allocas, which a `tail` call may not access.
    ObjectId FirstOfCaller;
  };

  /// A pointer parameter of a call. Pointers that are based on it have its tag.
  struct Parameter {
    TagId Parent;
    ObjectId Object;
    /// This is the index of the call's scope while the call runs, and then -1.
    int Scope;
    ModRefInfo Access = ModRefInfo::ModRef;
    bool NoAlias = false, MayStore = true, MayReturn = true;
    bool MayReadAddress = true, CapturesNothing = false;
  };

  /// A range of an object that may be accessed.
  struct Access {
    Object *Target = nullptr;
    int64_t Offset = 0;
    explicit operator bool() const { return Target; }
  };

  // Interpreter.cpp runs functions and their control flow.
  bool stopped() const { return Out.End != Execution::Running; }
  void stop(Execution::Ending How, StringRef Reason = "");
  void undefined(StringRef Reason) {
    stop(Execution::UndefinedBehavior, Reason);
  }
  void giveUp() { stop(Execution::Unknown); }
  void charge(uint64_t Steps);
  /// Returns whether the lane has a value. Otherwise the execution ends.
  bool requireValue(const Lane &L, StringRef Reason);
  Lanes runBody(const LoweredGlobal &Function, Values &Arguments);
  unsigned successor(const Op &Terminator);
  unsigned enterBlock(unsigned Terminator, unsigned Block);
  const Lanes &value(unsigned Register);
  const Lanes &operand(const Op &O, unsigned Index) {
    return value(O.Operands[Index]);
  }
  const ValueType &typeOf(const Op &O, unsigned Index) const {
    return *Current->Function.Ops[O.Operands[Index]].Type;
  }
  Lanes filled(const ValueType &T, State Is) const;

  // Instructions.cpp computes the instructions that only have a value.
  Lanes compute(const Op &O);
  /// Makes the target's choice for a lane that is `undef`.
  Lane chosen(const Lane &L);
  APInt choose(unsigned Width);
  Lanes lanewise(const Opcode &Code, const ValueType &From, const ValueType &To,
                 ArrayRef<const Lanes *> Operands);
  bool checkDivision(Operation Code, const Lane &Dividend, const Lane &Divisor);
  Lanes select(const Op &O);
  Lane freeze(const Lane &L);
  Lanes bitCast(const Lanes &Value, const ScalarType &To, unsigned Count,
                bool IsFromMemory);
  Lanes accessElement(const Op &O);

  // Pointers.cpp has the objects and the operations on pointers.
  Object &object(ObjectId Id);
  void createShared(Object &O);
  Object *allocate(decltype(Object::Kind) Kind, uint64_t Size,
                   uint64_t Alignment);
  Lane pointerTo(const Object &O, unsigned Width) const;
  Lane addressOf(SymbolId Symbol, unsigned Width);
  int64_t offsetOf(const Lane &Pointer);
  /// Returns whether the object has these bytes. One of the input gets them.
  bool contains(Object &O, int64_t Begin, int64_t Size);
  bool isAligned(const Lane &Pointer, uint64_t Alignment);
  bool isNullValid(const ScalarType &T) const;
  Lane offsetPointer(const Op &O, unsigned Index);
  Lane comparePointers(const Op &O, const Lane &A, const Lane &B);
  Lane toInteger(const Lane &Pointer, unsigned Width);
  Lane toPointer(const Lane &Integer, unsigned Width);

  // Access.cpp checks and performs loads and stores.
  Access access(const Lane &Pointer, uint64_t Size, uint64_t Alignment,
                ModRefInfo How, const Op &O);
  /// Returns the promise that the access would break, or nothing.
  StringRef brokenPromise(const Lane &Pointer, const Object &O, ModRefInfo How);
  bool isBasedOn(TagId Tag, function_ref<bool(TagId)> Wanted) const;
  void recordAccess(const Access &At, uint64_t Size, ModRefInfo How,
                    uint64_t Way);
  void checkCapture(const Lane &Pointer, const Object &Into);
  Lane loadLane(const Access &At, const ScalarType &T, const Op &O);
  void storeLane(const Access &At, const Lane &L, bool IsPointer);
  Lanes load(const Op &O, const Lane &Pointer, const ValueType &T);
  void store(const Op &O, const Lane &Pointer, const ValueType &T,
             const Lanes &Value);
  Lanes updateAtomically(const Op &O);
  void copyBytes(const Access &To, const Access &From, uint64_t Size);
  void fillBytes(const Access &At, uint64_t Size, Byte Value);

  // Calls.cpp applies attributes and runs calls within the module.
  void applyAttributes(const ValueAttributes &A, const ValueType &T,
                       Lanes &Value);
  void requireDereferenceable(const Lane &Pointer, uint64_t Size);
  Access accessByVal(const Lane &Pointer, uint64_t Size);
  Lanes call(const Op &Site);
  Lanes perform(Call &C);
  void enterScope(Call &C);
  void leaveScope(Call &C, Lanes &Result);

  // Intrinsics.cpp and Library.cpp have the functions that LLVM knows.
  Lanes callBuiltin(Call &C);
  Lanes callVectorIntrinsic(Call &C);
  Lanes accessMasked(Call &C);
  void assume(Call &C);
  void markLifetime(Call &C);
  void transferMemory(Call &C);
  Lanes callLibrary(Call &C);
  Lanes allocateOnHeap(Call &C, uint64_t Size, State Content);
  void free(const Lane &Pointer, const Op &Site);
  Lanes scanStrings(Call &C);

  // OutsideCalls.cpp has the calls of functions that the module only declares.
  Lanes callOutside(Call &C);
  Lanes callWithoutSideEffects(Call &C);
  void checkOutsideArguments(Call &C, bool IsAfterCall);
  void decideEffects(Call &C, const Effects &Allowed, OutsideCall &Event);
  void applyEffects(Call &C, const OutsideCall &Decided);
  Lanes drawResult(Call &C, uint64_t Key);
  bool isVisibleOutside(const Object &O) const;
  MemorySnapshot snapshot(const OutsideCall *Event);

  const Program &P;
  Input &In;
  const ExecutionOptions &Options;
  const bool IsSource;
  Execution Out;

  Frame *Current = nullptr;
  Location Where;
  unsigned Depth = 0;
  /// An exception is on its way up the stack.
  bool IsUnwinding = false;
  SmallVector<Scope, 4> Scopes;
  SmallVector<Parameter, 8> Parameters{Parameter{}};
  unsigned NumChoices = 0;

  SmallVector<std::unique_ptr<Object>, 8> Shared, Locals;
  uint64_t NextAddress;
  /// This is the last outside call that wrote to all visible memory.
  int LastWriteToAll = -1;
  /// These arguments of outside calls let the outside keep a movable object.
  SmallVector<std::pair<unsigned, unsigned>, 4> Escaped;
};

} // namespace passlens::interp

#endif
