// Implements the sandbox with seccomp and Landlock.
//
// seccomp allows a list of system calls. Those that open or change a file trap
// to a handler, which applies the rules of FileAccess.h. Landlock enforces the
// same limits independently.

#include "process/Sandbox.h"
#include "process/FileAccess.h"
#include "llvm/Support/Signals.h"
#include <cerrno>
#include <csignal>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#if __has_include(<linux/landlock.h>)
#include <linux/landlock.h>
#endif

using namespace passlens;

static bool HasLandlock, HasSeccomp;

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
static constexpr uint32_t Architecture = AUDIT_ARCH_X86_64;
static auto &syscallResult(mcontext_t &C) { return C.gregs[REG_RAX]; }
static auto syscallArgument(mcontext_t &C, int Index) {
  constexpr int Registers[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10};
  return C.gregs[Registers[Index]];
}
#else
static constexpr uint32_t Architecture = AUDIT_ARCH_AARCH64;
static auto &syscallResult(mcontext_t &C) { return C.regs[0]; }
static auto syscallArgument(mcontext_t &C, int Index) { return C.regs[Index]; }
#endif

// clang-format off
static constexpr uint32_t TrappedCalls[] = {
    SYS_openat, SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_renameat2,
    SYS_linkat, SYS_symlinkat, SYS_truncate,
#ifdef __x86_64__
    SYS_open, SYS_creat, SYS_mkdir, SYS_unlink, SYS_rmdir, SYS_rename, SYS_link,
    SYS_symlink,
#endif
};
// clang-format on

/// Returns the result of one of the TrappedCalls.
static int emulateSystemCall(int Call, mcontext_t &C) {
  auto Number = [&](int Index) { return int(syscallArgument(C, Index)); };
  auto Path = [&](int Index) {
    return reinterpret_cast<const char *>(syscallArgument(C, Index));
  };
  switch (Call) {
  case SYS_openat:
    return openGuarded(Number(0), Path(1), Number(2), CallOrigin::SystemCall);
  case SYS_unlinkat:
    removeGuarded(Path(1));
    break;
  case SYS_renameat:
  case SYS_renameat2:
    renameGuarded(Path(1), Path(3));
    break;
  case SYS_linkat:
    changeGuarded(Path(3));
    break;
  case SYS_symlinkat:
    changeGuarded(Path(2));
    break;
  case SYS_truncate:
    changeGuarded(Path(0));
    break;
#ifdef __x86_64__
  case SYS_open:
    return openGuarded(AT_FDCWD, Path(0), Number(1), CallOrigin::SystemCall);
  case SYS_creat:
    return openGuarded(AT_FDCWD, Path(0), O_WRONLY | O_CREAT | O_TRUNC,
                       CallOrigin::SystemCall);
  case SYS_unlink:
  case SYS_rmdir:
    removeGuarded(Path(0));
    break;
  case SYS_rename:
    renameGuarded(Path(0), Path(1));
    break;
  case SYS_link:
  case SYS_symlink:
    changeGuarded(Path(1));
    break;
#endif
  }
  return 0;
}

static void onTrappedCall(int, siginfo_t *Info, void *Context) {
  mcontext_t &C = static_cast<ucontext_t *>(Context)->uc_mcontext;
  int Interrupted = errno;
  syscallResult(C) = emulateSystemCall(Info->si_syscall, C);
  errno = Interrupted;
}

static bool filterSystemCalls() {
  std::vector<sock_filter> Program;
  auto Load = [&](uint32_t Offset) {
    Program.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, Offset));
  };
  auto Return = [&](uint32_t Action) {
    Program.push_back(BPF_STMT(BPF_RET | BPF_K, Action));
  };
  auto Always = [&](uint32_t Call, uint32_t Action) {
    Program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Call, 0, 1));
    Return(Action);
  };
  auto IfBits = [&](uint32_t Call, uint32_t Argument, uint32_t Bits,
                    uint32_t Action) {
    Program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Call, 0, 4));
    Load(offsetof(seccomp_data, args) + 8 * Argument);
    Program.push_back(BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, Bits, 0, 1));
    Return(Action);
    Return(SECCOMP_RET_ALLOW);
  };
  constexpr uint32_t Refuse = SECCOMP_RET_ERRNO | EPERM;

  Load(offsetof(seccomp_data, arch));
  Program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Architecture, 1, 0));
  Return(Refuse);
  Load(offsetof(seccomp_data, nr));

  // Without executable mappings no library can be loaded.
  IfBits(SYS_mmap, 2, PROT_EXEC, Refuse);
  IfBits(SYS_mprotect, 2, PROT_EXEC, Refuse);
  Program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 4));
  Load(offsetof(seccomp_data, args[2]));
  Always(CheckedOpenFlags, SECCOMP_RET_ALLOW);
  Return(SECCOMP_RET_TRAP);
  for (uint32_t Call : TrappedCalls)
    Always(Call, SECCOMP_RET_TRAP);
  Always(SYS_ioctl, SECCOMP_RET_ERRNO | ENOTTY);
#ifdef SYS_landlock_create_ruleset
  for (uint32_t Call : {SYS_landlock_create_ruleset, SYS_landlock_add_rule,
                        SYS_landlock_restrict_self})
    Always(Call, SECCOMP_RET_ALLOW);
#endif
#ifdef __x86_64__
  for (uint32_t Call : {SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_poll,
                        SYS_dup2, SYS_pause, SYS_alarm, SYS_time})
    Always(Call, SECCOMP_RET_ALLOW);
#endif
  // clang-format off
  for (uint32_t Call : {
           // These use descriptors that are already open.
           SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev,
           SYS_pwrite64, SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_fcntl,
           SYS_ppoll, SYS_recvmsg, SYS_setsockopt, SYS_memfd_create, SYS_pipe2,
           // These query the file system.
           SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs,
           SYS_faccessat, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir,
           // These manage memory.
           SYS_brk, SYS_munmap, SYS_mremap, SYS_madvise,
           // These manage forks, threads and signals.
           SYS_clone, SYS_wait4, SYS_exit, SYS_exit_group, SYS_futex,
           SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
           SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
           SYS_sigaltstack, SYS_kill, SYS_tgkill, SYS_restart_syscall,
           SYS_getpriority, SYS_setpriority,
           // These read the time and facts about the process.
           SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep,
           SYS_gettimeofday, SYS_setitimer, SYS_getrusage, SYS_prlimit64,
           SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid,
           SYS_getgid, SYS_getegid, SYS_getrandom, SYS_uname, SYS_sysinfo})
    Always(Call, SECCOMP_RET_ALLOW);
  // clang-format on
  // The C library falls back to an older call when a newer one is missing.
  Return(SECCOMP_RET_ERRNO | ENOSYS);

  struct sigaction Action{};
  Action.sa_sigaction = onTrappedCall;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &Action, nullptr);
  sock_fprog Filter{static_cast<unsigned short>(Program.size()),
                    Program.data()};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0;
}

#else
static bool filterSystemCalls() { return false; }
#endif

#if defined(LANDLOCK_ACCESS_FS_EXECUTE) && defined(SYS_landlock_create_ruleset)

static constexpr uint64_t ReadingRights =
    LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;

/// Takes these rights away, except for the paths and what is beneath them.
static bool revokeRights(uint64_t Rights, ArrayRef<std::string> Except) {
  landlock_ruleset_attr Rules{};
  Rules.handled_access_fs = Rights;
  int Set = syscall(SYS_landlock_create_ruleset, &Rules, sizeof Rules, 0);
  if (Set < 0)
    return false;
  for (const std::string &Path : Except) {
    int FD = syscall(SYS_openat, AT_FDCWD, Path.c_str(), CheckedOpenFlags);
    struct stat Status;
    if (fstat(FD, &Status))
      continue;
    landlock_path_beneath_attr Rule{
        S_ISDIR(Status.st_mode) ? Rights : LANDLOCK_ACCESS_FS_READ_FILE, FD};
    syscall(SYS_landlock_add_rule, Set, LANDLOCK_RULE_PATH_BENEATH, &Rule, 0);
    close(FD);
  }
  bool Locked = syscall(SYS_landlock_restrict_self, Set, 0) == 0;
  close(Set);
  return Locked;
}

static bool lockFileSystem() {
  constexpr uint64_t FirstRights = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;
  // Landlock's third version added this right, which older headers lack.
  constexpr uint64_t Truncating = 1 << 14;
  bool KnowsTruncating = syscall(SYS_landlock_create_ruleset, nullptr, 0,
                                 LANDLOCK_CREATE_RULESET_VERSION) >= 3;
  return revokeRights(
      (FirstRights & ~ReadingRights) | (KnowsTruncating ? Truncating : 0), {});
}

void passlens::lockReading(ArrayRef<std::string> Except) {
  HasLandlock = HasLandlock && revokeRights(ReadingRights, Except);
}

#else
static bool lockFileSystem() { return false; }
void passlens::lockReading(ArrayRef<std::string>) {}
#endif

/// LLVM installs its signal handlers once, when it opens its first
/// ToolOutputFile, and would take over SIGSYS. This triggers that installation
/// now and then restores our handlers.
static void keepSignalHandlers() {
  struct sigaction Own[NSIG] = {};
  for (int Signal = 1; Signal < NSIG; ++Signal)
    sigaction(Signal, nullptr, &Own[Signal]);
  sys::SetInterruptFunction(nullptr);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    sigaction(Signal, &Own[Signal], nullptr);
}

std::vector<std::string> passlens::enterSandbox() {
  keepSignalHandlers();
  guardFiles();
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  HasLandlock = lockFileSystem();
  HasSeccomp = filterSystemCalls();
  std::vector<std::string> Means;
  if (HasLandlock)
    Means.push_back("landlock");
  if (HasSeccomp)
    Means.push_back("seccomp");
  return Means;
}

bool passlens::isSandboxed() { return HasLandlock || HasSeccomp; }
