// Replaces the C library's functions through which LLVM, plugins and the C++
// library reach files and programs. This works on any kernel, and lets the
// worker say what was tried. Each has an assembler name, so that it does not
// clash with the declarations in the C library's headers.

#include "process/FileAccess.h"
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace passlens;

#define REPLACE(Name, Result, Parameters)                                      \
  extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT Result                          \
      replaced_##Name Parameters __asm__(#Name);                               \
  Result replaced_##Name Parameters

static int openAnyFile(const char *Path, int Flags, mode_t Mode) {
  if (!guardsFiles())
    return syscall(SYS_openat, AT_FDCWD, Path, Flags, Mode);
  int Result = openGuarded(AT_FDCWD, Path, Flags, CallOrigin::Function);
  if (Result >= 0)
    return Result;
  errno = -Result;
  return -1;
}

static FILE *openAnyStream(const char *Path, const char *Mode) {
  int Flags = strchr(Mode, '+') ? O_RDWR : *Mode == 'r' ? O_RDONLY : O_WRONLY;
  if (*Mode != 'r')
    Flags |= O_CREAT | (*Mode == 'a' ? O_APPEND : O_TRUNC);
  Flags |=
      (strchr(Mode, 'x') ? O_EXCL : 0) | (strchr(Mode, 'e') ? O_CLOEXEC : 0);
  int FD = openAnyFile(Path, Flags, 0666);
  return FD < 0 ? nullptr : fdopen(FD, Mode);
}

static int statAnyFile(const char *Path, struct stat *Status) {
  noteLookup(Path);
  return fstatat(AT_FDCWD, Path, Status, 0);
}

// The functions that end in 64 are the same on a 64-bit system. Code that was
// built against glibc before 2.33 calls __xstat for stat.
#define REPLACE_FOR_BOTH_SIZES(Size)                                           \
  REPLACE(open##Size, int, (const char *Path, int Flags, ...)) {               \
    va_list Rest;                                                              \
    va_start(Rest, Flags);                                                     \
    bool Creates = (Flags & O_CREAT) || (Flags & O_TMPFILE) == O_TMPFILE;      \
    mode_t Mode = Creates ? va_arg(Rest, mode_t) : 0;                          \
    va_end(Rest);                                                              \
    return openAnyFile(Path, Flags, Mode);                                     \
  }                                                                            \
  REPLACE(fopen##Size, FILE *, (const char *Path, const char *Mode)) {         \
    return openAnyStream(Path, Mode);                                          \
  }                                                                            \
  REPLACE(stat##Size, int, (const char *Path, struct stat *Status)) {          \
    return statAnyFile(Path, Status);                                          \
  }                                                                            \
  REPLACE(__xstat##Size, int, (int, const char *Path, struct stat *Status)) {  \
    return statAnyFile(Path, Status);                                          \
  }

REPLACE_FOR_BOTH_SIZES()
REPLACE_FOR_BOTH_SIZES(64)

REPLACE(access, int, (const char *Path, int Mode)) {
  noteLookup(Path);
  return syscall(SYS_faccessat, AT_FDCWD, Path, Mode);
}

// This pretends to succeed. Writes into the folder are reported instead.
REPLACE(mkdir, int, (const char *Path, mode_t Mode)) {
  return guardsFiles() ? 0 : mkdirat(AT_FDCWD, Path, Mode);
}

REPLACE(rename, int, (const char *From, const char *To)) {
  if (!guardsFiles())
    return renameat(AT_FDCWD, From, AT_FDCWD, To);
  renameGuarded(From, To);
  return 0;
}

REPLACE(unlink, int, (const char *Path)) {
  if (!guardsFiles())
    return unlinkat(AT_FDCWD, Path, 0);
  removeGuarded(Path);
  return 0;
}

REPLACE(remove, int, (const char *Path)) {
  int Result = replaced_unlink(Path);
  return Result && errno == EISDIR ? rmdir(Path) : Result;
}

// The kernel would refuse too, but in a new process that could not report it.
REPLACE(posix_spawn, int, (pid_t *, const char *Path)) {
  if (guardsFiles())
    noteRefusal("execute", Path);
  return EPERM;
}

#undef REPLACE_FOR_BOTH_SIZES
#undef REPLACE
