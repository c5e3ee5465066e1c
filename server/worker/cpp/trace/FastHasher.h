// Hashes the IR and the machine code after each pass run. That is hot code, for
// which llvm::hash_combine is several times too slow.

#ifndef PASSLENS_TRACE_FASTHASHER_H
#define PASSLENS_TRACE_FASTHASHER_H

#include "compat/LLVM.h"

namespace passlens {

class FastHasher {
public:
  template <typename... Ts>
  [[gnu::always_inline]] FastHasher &operator()(const Ts &...Parts) {
    (add(Parts), ...);
    return *this;
  }
  uint64_t get() const { return State; }
  uint32_t half() const { return State >> 32; }

private:
  void add(StringRef Text) { add(size_t(hash_value(Text))); }
  template <typename T> [[gnu::always_inline]] void add(T Part) {
    State = (llvm::rotl(State, 29) ^ (uint64_t)Part) * 0x9E3779B97F4A7C15;
  }

  /// A state of zero would stay so for any number of zeros.
  uint64_t State = 1;
};

} // namespace passlens

#endif
