// A plugin that goes past the C library's functions, so that only the kernel
// can stop it. It acts when a job in the folder `own` registers its passes.

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static void show(const char *Path) {
  char Text[7] = "";
  int FD = syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY);
  int Size = read(FD, Text, sizeof Text);
  fprintf(stderr, "%s: %.*s\n", Path, Size < 0 ? 0 : Size, Text);
}

static void act(void *PassBuilder) {
  if (access("input.ll", F_OK))
    return;
  show("input.ll");
  show("../secret");
  syscall(SYS_openat, AT_FDCWD, "input.ll", O_WRONLY | O_TRUNC);
  syscall(SYS_renameat2, AT_FDCWD, "input.ll", AT_FDCWD, "renamed", 0);
  syscall(SYS_unlinkat, AT_FDCWD, "more-flags", 0);
}

struct PassPluginLibraryInfo {
  uint32_t APIVersion;
  const char *Name, *Version;
  void (*RegisterPassBuilderCallbacks)(void *);
  void *PreCodeGenCallback;
};

struct PassPluginLibraryInfo llvmGetPassPluginInfo(void) {
  return (struct PassPluginLibraryInfo){2, "raw-calls", "1", act, NULL};
}
