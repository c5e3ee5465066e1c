// Chooses between variants of LLVM's API by which one compiles. A version
// number cannot do that, since trunk changes within one version.

#ifndef PASSLENS_COMPAT_DETECT_H
#define PASSLENS_COMPAT_DETECT_H

#include <type_traits>

/// Wraps one alternative for firstThatCompiles. It must depend on `It`.
#define ALT(...) [&](auto &&It) -> decltype(__VA_ARGS__) { return __VA_ARGS__; }

namespace passlens::compat {

/// Evaluates the first alternative that compiles with Argument as `It`.
template <typename T, typename FirstT, typename... RestT>
decltype(auto) firstThatCompiles(T &&Argument, [[maybe_unused]] FirstT First,
                                 [[maybe_unused]] RestT... Rest) {
  if constexpr (std::is_invocable_v<FirstT, T &> || sizeof...(Rest) == 0)
    return First(Argument);
  else
    return firstThatCompiles(Argument, Rest...);
}

/// Evaluates the alternative if it compiles, and returns whether it does.
template <typename T, typename AlternativeT>
bool ifItCompiles([[maybe_unused]] T &&Argument,
                  [[maybe_unused]] AlternativeT Alternative) {
  if constexpr (std::is_invocable_v<AlternativeT, T &>)
    Alternative(Argument);
  return std::is_invocable_v<AlternativeT, T &>;
}

/// This is T as a dependent type, whose members are looked up on instantiation.
template <typename T, typename Parameter>
using Deferred = std::conditional_t<sizeof(Parameter) != 0, T, void>;

} // namespace passlens::compat

#endif
