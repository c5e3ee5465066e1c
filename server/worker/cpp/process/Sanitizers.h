// Sets the default options of the sanitizers that LLVM, and so the worker, may
// be built with. Their runtimes call these functions.
//
// A report ends in abort(), which makes it a crash of the running pass. It is
// not symbolized there, since a sandboxed process cannot start a symbolizer.

#ifndef PASSLENS_PROCESS_SANITIZERS_H
#define PASSLENS_PROCESS_SANITIZERS_H

#define SANITIZER_DEFAULTS(Function)                                           \
  extern "C" const char *Function() {                                          \
    return "abort_on_error=1:symbolize=0:detect_leaks=0";                      \
  }

SANITIZER_DEFAULTS(__asan_default_options)
SANITIZER_DEFAULTS(__hwasan_default_options)
SANITIZER_DEFAULTS(__lsan_default_options)
SANITIZER_DEFAULTS(__msan_default_options)
SANITIZER_DEFAULTS(__tsan_default_options)
SANITIZER_DEFAULTS(__ubsan_default_options)

#undef SANITIZER_DEFAULTS

#endif
