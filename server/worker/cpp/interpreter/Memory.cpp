#include "interpreter/Memory.h"

namespace passlens::interp {

void Contents::reset(Byte NewFiller, const LoweredGlobal *NewInitializer) {
  Pages.clear();
  Filler = NewFiller;
  Initializer = NewInitializer;
}

Byte Contents::unwritten(int64_t Offset, Input &In, const Program &P) const {
  Byte B = Filler;
  B.Offset = Offset;
  if (!Initializer || uint64_t(Offset) >= Initializer->Size)
    return B;
  B.Is = Initializer->States[Offset];
  B.Value = Initializer->Bytes[Offset];
  auto After = Initializer->Relocations.upper_bound(Offset);
  if (B.Is != State::Unknown || After == Initializer->Relocations.begin())
    return B;
  const auto &[Start, Address] = *std::prev(After);
  const LoweredGlobal *Target = P.find(Address.Symbol);
  if (!Target || Offset - Start >= Address.Size)
    return B;
  ObjectId Id = In.objectOf(Address.Symbol, Target->AddressSpace);
  Lane Pointer(
      signedInteger(8 * Address.Size, In.addressOf(Id) + Address.Addend));
  Pointer.Object = Id;
  return Id ? byteOfLane(Pointer, Offset - Start, P.Facts->IsBigEndian) : B;
}

Byte Contents::peek(int64_t Offset, Input &In, const Program &P) const {
  auto Found = Pages.find(pageOf(Offset));
  return Found == Pages.end() ? unwritten(Offset, In, P)
                              : Found->second->Bytes[Offset & (PageSize - 1)];
}

void Contents::write(int64_t Offset, ArrayRef<Byte> Bytes, Input &In,
                     const Program &P) {
  while (!Bytes.empty()) {
    int Start = Offset & (PageSize - 1);
    size_t Count = std::min<size_t>(PageSize - Start, Bytes.size());
    IntrusiveRefCntPtr<Page> &Written = Pages[pageOf(Offset)];
    if (!Written) {
      Written = new Page;
      for (int I = 0; I < PageSize; ++I)
        Written->Bytes[I] = unwritten(Offset - Start + I, In, P);
    } else if (Written->UseCount() > 1) {
      Written = new Page(*Written);
    }
    copy(Bytes.take_front(Count), Written->Bytes + Start);
    Bytes = Bytes.drop_front(Count);
    Offset += Count;
  }
}

Contents Contents::withoutWrites() const {
  Contents Copy;
  Copy.reset(Filler, Initializer);
  return Copy;
}

SmallVector<int64_t, 8> Contents::writtenPages() const {
  return to_vector<8>(make_first_range(Pages));
}

} // namespace passlens::interp
