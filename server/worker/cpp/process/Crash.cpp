// Handles signals, fatal errors and timeouts, and reports a child's crash.

#include "process/Crash.h"
#include "process/Channel.h"
#include "process/OutputCapture.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace passlens;

static constexpr uint64_t PassesPerJobTimeout = 100;

static uintptr_t StackTop, StackSize;
static uint64_t TimeoutNanos, TimerFiresAt, JobEndsAt;
static sigjmp_buf *RecoveryPoint;
static FixedText<1024> RecoveredError;
/// These hold the CPU time used when the deadline and the timer were last set.
static uint64_t UsedAtDeadline, UsedAtTimer, TimerNanos;

static uint64_t readClock(clockid_t Clock) {
  timespec Time;
  clock_gettime(Clock, &Time);
  return Time.tv_sec * 1000000000ULL + Time.tv_nsec;
}

static void startTimer(uint64_t Nanos) {
  UsedAtTimer = readClock(CLOCK_PROCESS_CPUTIME_ID);
  TimerNanos = Nanos;
  itimerval Timer{};
  Timer.it_value.tv_sec = Nanos / 1000000000;
  Timer.it_value.tv_usec = Nanos % 1000000000 / 1000;
  setitimer(ITIMER_REAL, &Timer, nullptr);
}

/// On a busy machine, a pass that is computing gets the CPU time that it has
/// missed. A pass that only waits gets no extension.
static bool extendDeadline() {
  uint64_t Used = readClock(CLOCK_PROCESS_CPUTIME_ID);
  bool IsAtWork = Used - UsedAtTimer > TimerNanos / 100;
  if (!IsAtWork || Used - UsedAtDeadline >= TimeoutNanos)
    return false;
  startTimer(
      std::max(TimeoutNanos - (Used - UsedAtDeadline), TimeoutNanos / 4));
  return true;
}

/// Skipped is the number of callers that belong to the worker's handlers.
[[noreturn]] LLVM_ATTRIBUTE_NOINLINE static void terminateWith(StringRef Cause,
                                                               int Skipped) {
  CrashContext &Crash = *Self.Crash;
  // Unwinding a broken stack can fault again, so only the first cause is kept.
  static bool Terminating;
  if (!std::exchange(Terminating, true)) {
    Crash.Cause = Cause;
    void *Frames[std::extent_v<decltype(Crash.Frames)>];
    int Count = backtrace(Frames, std::size(Frames));
    int First = std::min(Skipped + 1, Count);
    std::copy(Frames + First, Frames + Count, Crash.Frames);
    Crash.NumFrames = Count - First;
  }
  _exit(1);
}

static std::function<void(StringRef)> VerifierListener;

void passlens::listenToVerifierFailure(
    std::function<void(StringRef)> Listener) {
  VerifierListener = std::move(Listener);
}

static std::string describeCrash(int Signal, size_t PrintedBefore);

/// Signal is zero for a fatal error.
static void notifyOfVerifierFailure(int Signal) {
  if (!Self.Crash->InFinalVerifier || !VerifierListener)
    return;
  // The listener runs only once, since it may crash too.
  std::exchange(VerifierListener, nullptr)(
      Signal ? describeCrash(Signal, Self.Crash->ErrorsTaken) : "");
}

static void onSignal(int Signal, siginfo_t *Info, void *) {
  if (Signal == SIGALRM && extendDeadline())
    return;
  if (RecoveryPoint && Signal != SIGALRM && Signal != SIGXFSZ)
    siglongjmp(*RecoveryPoint, Signal);
  StringRef Cause = "signal";
  uintptr_t Depth = StackTop - reinterpret_cast<uintptr_t>(Info->si_addr);
  if (Signal == SIGALRM)
    Cause = "timeout";
  else if (Signal == SIGXFSZ)
    Cause = "output_flood";
  else if (Signal == SIGSEGV && Depth < StackSize + (1 << 20))
    Cause = "stack_overflow";
  else
    notifyOfVerifierFailure(Signal);
  if (!Self.Crash->Signal)
    Self.Crash->Signal = Signal;
  terminateWith(Cause, /*this handler and the kernel's trampoline*/ 2);
}

/// Jumps back to the innermost catchCrash, and returns only if there is none.
static void recoverFrom(StringRef Reason) {
  if (!RecoveryPoint)
    return;
  RecoveredError = Reason;
  siglongjmp(*RecoveryPoint, -1);
}

static void onOutOfMemory() {
  recoverFrom(OutOfMemory);
  terminateWith("memory", 1);
}

static void onFatalError(void *, const char *Reason, bool IsCrash) {
  recoverFrom(Reason);
  notifyOfVerifierFailure(0);
  Self.Crash->Message = Reason;
  errs() << "LLVM ERROR: " << Reason << "\n";
  // LLVM would call exit() here, which flushes.
  if (!IsCrash)
    outs().flush();
  // This process is intact, and its parent could report it only after the
  // kernel has taken some milliseconds to end it.
  if (Self.Crash->InFinalVerifier) {
    Self.Crash->Cause = "fatal_error";
    reportTermination(Self, W_EXITCODE(1, 0));
    Self.Crash->Finished = true;
  }
  terminateWith(IsCrash ? "fatal_error" : "usage_error", 1);
}

void passlens::installCrashHandlers() {
  rlimit Limit{0, 0};
  setrlimit(RLIMIT_CORE, &Limit);
  getrlimit(RLIMIT_STACK, &Limit);
  StackTop = reinterpret_cast<uintptr_t>(&Limit);
  StackSize = std::min<rlim_t>(Limit.rlim_cur, 1 << 30);

  // The first call loads the unwinder, which a sandboxed process cannot do.
  void *Frame;
  backtrace(&Frame, 1);

  static char HandlerStack[1 << 17];
  stack_t Stack{};
  Stack.ss_sp = HandlerStack;
  Stack.ss_size = sizeof HandlerStack;
  sigaltstack(&Stack, nullptr);
  struct sigaction Action{};
  Action.sa_sigaction = onSignal;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (int Signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM, SIGXFSZ})
    sigaction(Signal, &Action, nullptr);
  signal(SIGPIPE, SIG_IGN);

  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onOutOfMemory(); });
  std::set_new_handler(onOutOfMemory);
}

void passlens::limitMemory(uint64_t AddedMiB) {
  FILE *Statistics = AddedMiB ? fopen("/proc/self/statm", "r") : nullptr;
  if (!Statistics)
    return;
  unsigned long Pages;
  if (fscanf(Statistics, "%lu", &Pages) == 1) {
    rlim_t Bytes = Pages * sysconf(_SC_PAGESIZE) + (AddedMiB << 20);
    rlimit Limit{Bytes, Bytes};
    setrlimit(RLIMIT_AS, &Limit);
  }
  fclose(Statistics);
}

uint64_t passlens::nanosNow() { return readClock(CLOCK_MONOTONIC); }

void passlens::setTimeout(uint64_t Millis) {
  TimeoutNanos = std::min<uint64_t>(Millis, 1000000000) * 1000000;
  uint64_t Now = nanosNow();
  JobEndsAt = Now + TimeoutNanos * PassesPerJobTimeout;
  suspendDeadline();
  renewDeadline(Now);
}

void passlens::suspendDeadline() {
  TimerFiresAt = 0;
  startTimer(0);
}

void passlens::renewDeadline(uint64_t Now) {
  if (!TimeoutNanos || TimerFiresAt >= Now + TimeoutNanos)
    return;
  if (Now > JobEndsAt)
    terminateWith("job_timeout", 1);
  // The slack spares most passes a system call.
  uint64_t Nanos = TimeoutNanos + TimeoutNanos / 20;
  TimerFiresAt = Now + Nanos;
  startTimer(Nanos);
  UsedAtDeadline = UsedAtTimer;
}

/// A fork has its parent's address space, so the parent can name its frames.
static json::Object describeFrame(void *Address, bool IsReturnAddress) {
  char *Inside = static_cast<char *>(Address) - IsReturnAddress;
  Dl_info Info;
  link_map *Object = nullptr;
  if (!dladdr1(Inside, &Info, reinterpret_cast<void **>(&Object),
               RTLD_DL_LINKMAP))
    return json::Object{{"offset", uint64_t(uintptr_t(Inside))}};
  std::string Path = *Object->l_name ? std::string(Object->l_name)
                                     : sys::fs::getMainExecutable("", nullptr);
  json::Object Frame{{"object", text(Path)},
                     {"offset", uint64_t(uintptr_t(Inside) - Object->l_addr)}};
  if (Info.dli_sname)
    Frame["symbol"] = text(demangle(Info.dli_sname));
  return Frame;
}

static std::string signalName(int Signal) {
  static constexpr std::pair<int, const char *> Names[] = {
      {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
      {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
      {SIGALRM, "SIGALRM"}, {SIGXFSZ, "SIGXFSZ"}, {SIGKILL, "SIGKILL"},
      {SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"},   {SIGSYS, "SIGSYS"}};
  for (auto [Number, Name] : Names)
    if (Number == Signal)
      return Name;
  return "signal " + std::to_string(Signal);
}

namespace {
struct FailedAssertion {
  StringRef Text, File;
  unsigned Line = 0;
};
} // namespace

/// Finds what assert() or llvm_unreachable() printed last, if either did.
static FailedAssertion failedAssertion(StringRef Printed) {
  FailedAssertion Found;
  auto LineStart = [&](size_t At) { return Printed.rfind('\n', At) + 1; };
  StringRef Location;
  size_t At = Printed.rfind(": Assertion ");
  if (At != StringRef::npos && Printed.substr(At).contains(" failed")) {
    // The C library prints "program: file:line: function: Assertion", and the
    // C++ library prints the same without the program.
    Found.Text = Printed.substr(At + 2).trim();
    for (StringRef Part : split(Printed.slice(LineStart(At), At), ": "))
      if (Location.empty() &&
          !Part.rsplit(':').second.getAsInteger(10, Found.Line))
        Location = Part;
  } else if ((At = Printed.rfind("UNREACHABLE executed")) != StringRef::npos) {
    // The message, if there is one, is on the line before.
    Found.Text = Printed.substr(At ? LineStart(At - 1) : 0).trim();
    Location = Printed.substr(At).split(" at ").second.rtrim("!\n");
  }
  auto [File, Line] = Location.rsplit(':');
  if (!Line.getAsInteger(10, Found.Line))
    Found.File = File;
  return Found;
}

static std::string describeCrash(int Signal, size_t PrintedBefore) {
  std::string Printed = tailOf(STDERR_FILENO, PrintedBefore, 4096);
  StringRef Assertion = failedAssertion(Printed).Text;
  return Assertion.empty() ? signalName(Signal) : Assertion.str();
}

std::optional<std::string>
passlens::catchCrash(function_ref<void()> Work,
                     function_ref<void()> ReadPrinted) {
  sigjmp_buf Here;
  sigjmp_buf *const Outer = RecoveryPoint;
  const size_t PrintedBefore = errorsSoFar();
  int Signal = sigsetjmp(Here, /*savemask=*/0);
  if (!Signal) {
    RecoveryPoint = &Here;
    Work();
    RecoveryPoint = Outer;
    return std::nullopt;
  }
  RecoveryPoint = Outer;
  std::string Crash = Signal < 0 ? RecoveredError.get().str()
                                 : describeCrash(Signal, PrintedBefore);
  if (ReadPrinted)
    ReadPrinted();
  dropErrorsAfter(PrintedBefore);
  return Crash;
}

void passlens::reportTermination(const ProcessLink &Child, int Status) {
  const CrashContext &Crash = *Child.Crash;
  if (Crash.Finished)
    return;
  // The timeout keeps a blocked socket from delaying other children's reports.
  timeval SendTimeout{5, 0};
  setsockopt(Child.Socket, SOL_SOCKET, SO_SNDTIMEO, &SendTimeout,
             sizeof SendTimeout);

  std::string Printed = tailOf(Child.Err, Crash.ErrorsTaken, 8192);
  FailedAssertion Assertion = failedAssertion(Printed);
  int Signal = Crash.Signal;
  if (!Signal && WIFSIGNALED(Status))
    Signal = WTERMSIG(Status);
  StringRef Cause = Crash.Cause.get(), Message = Crash.Message.get();
  if (Cause.empty())
    Cause = Signal ? "signal" : "exit";
  if (Signal == SIGABRT && !Assertion.Text.empty()) {
    Cause = "assertion";
    Message = Assertion.Text;
  }
  if (Crash.InFinalVerifier &&
      (Cause.ends_with("_error") || Crash.CausedByFinding))
    Cause = "invalid_output";
  else if (Crash.InAudit && Signal != SIGKILL && Cause != "memory")
    Cause = "audit";

  // The verifier's frames tell nothing, and naming them takes longer than a
  // job.
  int NumFrames = Cause == "invalid_output" ? 0 : Crash.NumFrames;
  json::Array Frames;
  for (int I = 0; I < std::min<int>(NumFrames, std::size(Crash.Frames)); ++I) {
    json::Object Frame = describeFrame(Crash.Frames[I], I > 0 || !Crash.Signal);
    StringRef Symbol = Frame.getString("symbol").value_or("");
    // Beyond the pass's wrapper there are only pass managers.
    if (Symbol.starts_with("passlens::compat::PassWrapper") ||
        Symbol.starts_with("llvm::MachineFunctionPass::runOnFunction") ||
        Symbol.starts_with("llvm::FPPassManager::") || Symbol == "main")
      break;
    // The frames so far only report the failure.
    if (Symbol == "__assert_fail" ||
        Symbol.starts_with("llvm::llvm_unreachable_internal") ||
        Symbol.starts_with("llvm::report_bad_alloc_error") ||
        Symbol.starts_with("llvm::report_fatal_error"))
      Frames.clear();
    else if (!Symbol.starts_with("passlens::"))
      Frames.push_back(std::move(Frame));
  }
  json::Object Report{{"cause", text(Cause)},
                      {"status", Signal ? signalName(Signal)
                                        : std::to_string(WEXITSTATUS(Status))},
                      {"message", text(Message.trim())},
                      {"frames", std::move(Frames)},
                      {"printed", text(Printed)}};
  if (!Crash.Pass.get().empty()) {
    Report["pass"] = text(Crash.Pass.get());
    Report["unit"] = text(Crash.Unit.get());
  }
  if (Cause == "assertion" && !Assertion.File.empty())
    Report["assertion_at"] = json::Array{text(Assertion.File), Assertion.Line};
  if (Crash.Element)
    Report["element"] = Crash.Element - 1;
  if (Crash.CausedByFinding)
    Report["caused_by_finding"] = Crash.CausedByFinding - 1;

  flushEvents(Child);
  if (Crash.WantsStream && Cause != "output_flood")
    sendWithPayload("output", wholeStream(Child), Child);
  writeAll(Child.Socket, formatEvent("terminated", std::move(Report)));
}
