// The values that the interpreter computes with, and their types.

#ifndef PASSLENS_INTERPRETER_LANES_H
#define PASSLENS_INTERPRETER_LANES_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Type.h"

namespace passlens::interp {
using namespace llvm;

struct ScalarType {
  unsigned Bits = 0;
  /// This is zero unless the type is a pointer.
  unsigned IndexBits = 0;
  unsigned AddressSpace = 0;
  /// This is null unless the type is a floating-point type.
  const fltSemantics *Semantics = nullptr;

  bool isPointer() const { return IndexBits; }
  bool isFloat() const { return Semantics; }
  bool isInteger() const { return !isPointer() && !isFloat(); }
};

/// A scalar or a vector inside a value.
struct Field {
  ScalarType Element;
  unsigned MinLanes;
  bool IsScalable;
  uint64_t ByteOffset;

  unsigned lanes(unsigned VScale) const {
    return IsScalable ? MinLanes * VScale : MinLanes;
  }
};

/// A type of the IR, with its structs and arrays flattened into fields.
struct ValueType {
  const Type *IR = nullptr;
  SmallVector<Field, 1> Fields;
  uint64_t MinStoreSize = 0;
  bool IsScalable = false;
  bool IsSupported = true;

  const ScalarType &scalar() const { return Fields.front().Element; }
  unsigned lanes(unsigned VScale) const {
    unsigned Count = 0;
    for (const Field &F : Fields)
      Count += F.lanes(VScale);
    return Count;
  }
};

/// What is known of a lane or of a byte of memory. Where the source has a
/// choice, its lane stands for all that it could choose. The target makes its
/// choices at once, since one bad choice is a witness.
enum class State : uint8_t {
  Defined,
  Poison,
  Undef,
  /// The source may choose any value but poison.
  Frozen,
  /// The source may choose any NaN, or any integer with the same sign.
  Similar,
  /// The lane is an integer that holds an address of the source's choice.
  Address,
  /// Nothing is known, not even whether the lane is poison.
  Unknown,
  /// The byte is one of the input's that nothing has looked at yet.
  Unread,
};

using ObjectId = uint16_t;
/// A tag names the pointer parameter that a pointer is based on.
using TagId = uint16_t;
/// This tag marks a pointer whose object was found from its address.
constexpr TagId FromAddress = 0xffff;

/// One integer, floating-point number or pointer.
struct Lane {
  APInt Bits;
  State Is = State::Defined;
  /// This is a pointer's provenance, or zero if it has none.
  ObjectId Object = 0;
  TagId Tag = 0;
  /// These bits of an undef or frozen lane are no matter of choice.
  uint64_t KnownMask = 0;

  Lane() = default;
  Lane(APInt Bits, State Is = State::Defined) : Bits(std::move(Bits)), Is(Is) {}
  Lane(unsigned Width, State Is) : Bits(Width, 0), Is(Is) {}

  bool isDefined() const { return Is == State::Defined; }
  bool isPoison() const { return Is == State::Poison; }
  unsigned width() const { return Bits.getBitWidth(); }
};

/// A value has one lane for each scalar in it.
using Lanes = SmallVector<Lane, 1>;

inline APInt signedInteger(unsigned Width, int64_t Value) {
  return APInt(64, Value, /*isSigned=*/true).sextOrTrunc(Width);
}

/// Unlike llvm::hash_combine, this gives the same hash in every process.
inline uint64_t mix(uint64_t Hash, uint64_t Value) {
  uint64_t Mixed = (Hash + 1) * 0x9e3779b97f4a7c15 + Value;
  Mixed = (Mixed ^ (Mixed >> 32)) * 0xd6e8feb86659fd93;
  Mixed = (Mixed ^ (Mixed >> 32)) * 0xd6e8feb86659fd93;
  return Mixed ^ (Mixed >> 32);
}

inline uint64_t mix(uint64_t Hash, const APInt &Value) {
  for (unsigned Word = 0; Word < Value.getNumWords(); ++Word)
    Hash = mix(Hash, Value.getRawData()[Word]);
  return Hash;
}

/// A seeded generator whose numbers do not depend on the C++ library.
class Random {
public:
  explicit Random(uint64_t Seed) : Seed(Seed) {}
  uint64_t next() { return mix(Seed, ++Drawn); }
  uint64_t below(uint64_t Limit) { return next() % Limit; }
  bool oneIn(uint64_t Count) { return below(Count) == 0; }
  template <typename ListT> auto &pick(ListT &&List) {
    return List[below(std::size(List))];
  }

private:
  uint64_t Seed, Drawn = 0;
};

} // namespace passlens::interp

#endif
