// The objects of one execution, and the bytes that they hold.

#ifndef PASSLENS_INTERPRETER_MEMORY_H
#define PASSLENS_INTERPRETER_MEMORY_H

#include "interpreter/Input.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace passlens::interp {

constexpr int PageSize = 32;
inline int64_t pageOf(int64_t Offset) { return Offset >> 5; }

/// The bytes of an object. Only pages that were written take room, and a copy
/// shares its pages until one side writes to them.
class Contents {
public:
  /// Each of these replaces all bytes.
  void fill(State Is) { reset(Byte{Is}, nullptr); }
  void fillFrom(SeriesId Series) {
    reset(Byte{State::Unread, 0, Series}, nullptr);
  }
  void fillFrom(const LoweredGlobal &Variable) {
    reset(Byte{State::Defined}, Variable.Bytes.empty() ? nullptr : &Variable);
  }

  /// The byte may be an unread one.
  Byte peek(int64_t Offset, Input &In, const Program &P) const;
  Byte read(int64_t Offset, Input &In, const Program &P) const {
    Byte B = peek(Offset, In, P);
    return B.Is == State::Unread ? In.read(B.Object, B.Offset) : B;
  }
  void write(int64_t Offset, ArrayRef<Byte> Bytes, Input &In, const Program &P);
  /// Returns a copy as it was before any write.
  Contents withoutWrites() const;
  SmallVector<int64_t, 8> writtenPages() const;
  size_t numWrittenPages() const { return Pages.size(); }

private:
  struct Page : RefCountedBase<Page> {
    Byte Bytes[PageSize];
  };
  void reset(Byte NewFiller, const LoweredGlobal *NewInitializer);
  Byte unwritten(int64_t Offset, Input &In, const Program &P) const;

  std::map<int64_t, IntrusiveRefCntPtr<Page>> Pages;
  Byte Filler;
  const LoweredGlobal *Initializer = nullptr;
};

/// A way of accessing memory with this bit stands for a `noalias` parameter.
/// Its lowest bit says whether the pointer was based on that parameter.
constexpr uint64_t NoAliasWay = uint64_t(1) << 32;

struct Object {
  enum { FromInput, Variable, Function, Stack, Heap } Kind;
  ObjectId Id;
  uint64_t Address = 0, Alignment = 1;
  /// The bounds are offsets from Address. Those of an object of the input are
  /// in its InputObject.
  int64_t Size = 0;
  const LoweredGlobal *Global = nullptr;
  /// A pass may move, merge or split the object, so its address means nothing.
  bool IsMovable = false;
  bool IsLive = true, IsConstant = false, MayBeFreed = true,
       IsByValCopy = false;
  /// The object's size is only a lower bound, as that of a declaration is.
  bool MayBeLarger = false;
  /// The source has turned the object's address into an integer.
  bool IsExposed = false;
  bool WasWritten = false, WasLoadedAsInvariant = false;
  Contents Data;

  /// These are the `noalias` parameters of running calls that lead here.
  SmallVector<TagId, 1> NoAliasTags;
  /// Which bytes of a page were accessed in one way. The way is an alias class,
  /// or whether the pointer was based on a certain `noalias` parameter.
  struct Accesses {
    uint64_t Way;
    uint32_t Read, Written;
  };
  DenseMap<int64_t, SmallVector<Accesses, 2>> AccessesByPage;
};

} // namespace passlens::interp

#endif
