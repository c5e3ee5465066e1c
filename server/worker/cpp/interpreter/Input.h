// One input for a function: its arguments, the memory that it finds, and what
// the functions outside the module do. Each value is made up when an execution
// first asks for it, and is then the same for every execution on this input.
// Likewise, an object is just as large as the source needs it to be.

#ifndef PASSLENS_INTERPRETER_INPUT_H
#define PASSLENS_INTERPRETER_INPUT_H

#include "interpreter/Program.h"

namespace passlens::interp {

/// The objects of the input have the ids below this. An execution's own have
/// the ids from here on.
constexpr ObjectId FirstLocalObject = 384;

/// An object that exists before the call, or that an outside function returns.
struct InputObject {
  SymbolId Symbol = NoSymbol;
  unsigned AddressSpace = 0;
  /// This is the distance of the object's start from a well-aligned address.
  unsigned Skew = 0;
  /// No other pointer of the input leads to the object, as under `noalias`.
  bool IsExclusive = false;
  /// The caller can reach the object only if the function hands it out.
  bool IsNew = false;

  // The following describe what the source did in the current comparison.
  bool IsUsed = false, IsUsedBySource = false, IsWritable = false;
  int64_t Begin = 0, End = 0;
  uint64_t NeededAlignment = 1;
  /// With this skew, a pointer that was misaligned would have been aligned.
  unsigned AligningSkew = 0;
};

/// A series of bytes, such as what an object holds at first or what one call
/// writes into it.
struct ByteSeries {
  /// This is the number of the outside call that writes them, or -1.
  int Call;
  /// This is zero if the call writes them through its pointer number Pointer.
  ObjectId Object;
  unsigned Pointer;
};
using SeriesId = uint16_t;

struct Byte {
  State Is = State::Undef;
  uint8_t Value = 0;
  /// For a byte of a pointer, this is its object. For an unread byte, it is the
  /// series that the byte comes from.
  ObjectId Object = 0;
  TagId Tag = 0;
  /// The store of a type such as i12 leaves some bits unspecified.
  uint8_t SpecifiedBits = 0xff;
  /// For an unread byte, this is its offset in its series.
  int32_t Offset = 0;
};

/// The choices that are no value of the IR. Zero is the plainest of each.
enum class Decision { VScale, TargetChoices, CallEffect };
enum class CallEffect {
  None,
  WritesArguments,
  WritesAll,
  Unwinds,
  ReturnsArgument,
  Frees,
};

/// Where a value of the input goes.
struct Origin {
  enum { Argument, Memory, Result, Choice } Kind;
  /// This is a parameter's index, a series, a call's key or a Decision.
  uint64_t Owner;
  /// This is a lane's index, a byte's offset or a call's number.
  int64_t Position;
};

/// One value of the input. For a pointer, Value holds the offset in its object.
struct Cell {
  Origin From;
  ScalarType Type;
  Lane Value;
  bool MayBePoison = false, IsUsed = false;
};

/// What the two functions under comparison suggest as inputs.
struct InputHints {
  SmallVector<APInt, 0> Integers;
  SmallVector<APFloat, 0> Floats;
  /// These are the variables that a pointer from outside may lead to.
  SmallVector<SymbolId, 0> Variables;
  /// This is ExecutionOptions::IsStrict. Then inputs may be undef, memory may
  /// hold poison, and outside functions may free it.
  bool IsStrict = false;
};

class Input {
public:
  enum class Style { Plain, Small, Mixed, Hostile };

  Input(const ModuleFacts &Facts, std::shared_ptr<const InputHints> Hints,
        uint64_t Seed, Style Values)
      : Seed(Seed), Values(Values), Facts(&Facts), Hints(std::move(Hints)) {}

  /// Forgets what executions did, and takes account of changed cells.
  void beginComparison();
  void dropUnusedCells();

  /// Attributes say what the value must be like to be of any use.
  Lane draw(Origin From, const ScalarType &T,
            ArrayRef<const ValueAttributes *> Attributes = {});
  unsigned decide(Decision What, int64_t Number = 0);
  /// Makes the bytes at Offset hold a T, unless one of them has a value.
  void drawInMemory(SeriesId Series, int64_t Offset, const ScalarType &T,
                    const ValueAttributes *Attributes);
  Byte read(SeriesId Series, int64_t Offset);
  SeriesId series(ByteSeries Wanted);

  /// Returns zero if there is no room for another object.
  ObjectId objectOf(SymbolId Symbol, unsigned AddressSpace);
  /// Returns the object at address zero, for a function in which null is valid.
  ObjectId objectAtNull();
  uint64_t addressOf(ObjectId Id) const;
  ObjectId objectAt(uint64_t Address) const;
  /// No object of the input reaches farther than this from its address.
  int64_t maxObjectSize() const { return int64_t(1) << (strideBits() - 2); }
  uint64_t firstLocalAddress() const {
    return uint64_t(FirstLocalObject + 1) << strideBits();
  }
  APInt interestingInteger(unsigned Width, Random &R) const;

  uint64_t Seed;
  Style Values;
  std::vector<Cell> Cells;
  std::vector<InputObject> Objects{InputObject()};
  std::vector<ByteSeries> Series;

private:
  unsigned strideBits() const { return Facts->NarrowestPointer < 48 ? 22 : 32; }
  ObjectId addObject(InputObject Object);
  Lane valueOf(Cell &C);
  void layOut(const Cell &C);
  APInt makeInteger(const Origin &From, unsigned Width, Random &R) const;
  APInt makeFloat(const ScalarType &T, Random &R) const;
  Lane makePointer(const ScalarType &T, bool NonNull, bool IsExclusive,
                   Random &R);
  unsigned makeDecision(Decision What, Random &R) const;

  const ModuleFacts *Facts;
  std::shared_ptr<const InputHints> Hints;
  DenseMap<uint64_t, unsigned> CellsByOrigin;
  /// This holds the cell of each byte of memory that has a value.
  DenseMap<uint64_t, unsigned> CellsByByte;
  ObjectId AtNull = 0;
  SmallDenseMap<SymbolId, ObjectId, 8> ObjectsBySymbol;
  SmallDenseMap<uint64_t, SeriesId, 8> SeriesByKey;
};

/// Returns the byte that lies Index bytes into a lane in memory.
Byte byteOfLane(const Lane &L, unsigned Index, bool IsBigEndian);

} // namespace passlens::interp

#endif
