// Runs a program as on a kernel that lacks seccomp, Landlock or both:
// kernel_without seccomp,landlock PROGRAM ARGUMENT...

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned answer(const char *Lacking, const char *Feature, int Error) {
  return strstr(Lacking, Feature) ? SECCOMP_RET_ERRNO | Error
                                  : SECCOMP_RET_ALLOW;
}

int main(int Argc, char **Argv) {
  if (Argc < 3)
    return 2;
  struct sock_filter Program[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_landlock_create_ruleset, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, answer(Argv[1], "landlock", ENOSYS)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PR_SET_SECCOMP, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, answer(Argv[1], "seccomp", EINVAL)),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog Filter = {sizeof Program / sizeof *Program, Program};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0)
    execv(Argv[2], Argv + 2);
  perror("kernel_without");
  return 2;
}
