// Tests on one input whether a function refines another: whether all that it
// does is something that the other could have done.

#ifndef PASSLENS_REFINEMENT_COMPARE_H
#define PASSLENS_REFINEMENT_COMPARE_H

#include "interpreter/Execution.h"

namespace passlens::interp {

struct FunctionPair {
  const Program *Before, *After;
  SymbolId Source, Target;
  /// A pass between the two programs worked on more than one function.
  bool IsInterprocedural = false;
  /// The user wrote both functions. They are held to the letter of the LangRef,
  /// also where all of LLVM's passes depart from it.
  bool IsWritten = false;

  const LoweredGlobal &source() const { return *Before->find(Source); }
  const LoweredGlobal &target() const { return *After->find(Target); }
};

/// The first thing that the target does and that the source could not have.
struct Difference {
  enum { Result, Argument, Memory, Call, Unwinding, UndefinedBehavior } Kind;
  /// This is the outside call at which it shows, or -1 if it shows at the end.
  int AtCall = -1;
  /// This is an argument's index, or the offset of the bytes in their object.
  int64_t Position = 0;
  ObjectId Object = 0;
  /// Bytes of memory have no type, and a lane each.
  const ValueType *Type = nullptr;
  Lanes Before = {}, After = {};
};

struct Comparison {
  /// This is false if the input says nothing, and Unfinished then says why.
  bool IsConclusive = false;
  Execution::Ending Unfinished = Execution::Unknown;
  StringRef Unsupported;
  std::optional<Difference> Found;
  /// These are the executions that the difference was found in.
  Execution Source, Target;
  uint64_t Steps = 0;
};

/// The source may take MaxSteps, and the target some more.
Comparison compare(const FunctionPair &Pair, Input &In, uint64_t MaxSteps,
                   ExecutionListener *OfSource = nullptr,
                   ExecutionListener *OfTarget = nullptr);

/// Returns whether the source's lane certainly rules out the target's.
bool isRuledOut(const Lane &Source, const Lane &Target, const ScalarType &T,
                const FunctionPair &Pair, const Input &In);

} // namespace passlens::interp

#endif
