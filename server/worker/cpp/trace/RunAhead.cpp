// Forks a job, paces the fork, and shares the checks that passed in it.

#include "trace/RunAhead.h"
#include "process/Crash.h"
#include "process/FileAccess.h"
#include "process/Fork.h"
#include "process/Sandbox.h"
#include "trace/FastHasher.h"
#include "llvm/Support/Threading.h"
#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

using namespace passlens;

/// A check that the job reaches before it has ended is made twice, so the fork
/// checks only with this lead, in the passes' time.
static constexpr uint64_t MinLeadNanos = 3'000'000;
/// A fork that lags this far behind has no core, and only costs memory.
static constexpr unsigned MaxLagRuns = 5000;

struct RunAhead::SharedState {
  std::atomic<unsigned> RunOfJob;
  alignas(64) std::atomic<unsigned> RunOfFork;
  /// A new key replaces an old one, which at worst costs a repeated check.
  alignas(64) std::atomic<uint64_t> Passed[1 << 15];
};

void RunAhead::start(const PassRun &R) {
  if (R.Id < NextStart)
    return;
  NextStart = UINT_MAX;
  // Outside the sandbox, a pass would write its files twice. A fork also shares
  // the job's position in an open file.
  if (!isSandboxed() || hasOpenInput() ||
      hardware_concurrency().compute_thread_count() < 2)
    return;
  void *Memory = mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Memory == MAP_FAILED)
    return;
  Shared = static_cast<SharedState *>(Memory);
  Shared->RunOfFork = R.Id;
  IsFork = forkInBackground(KillPipe);
  if (!IsFork)
    return;
  SendsArrays = false;
  setTimeout(0);
}

void RunAhead::stop() {
  if (IsFork)
    _exit(0);
  if (Shared) {
    close(KillPipe);
    munmap(Shared, sizeof(SharedState));
  }
  *this = RunAhead();
}

void RunAhead::runBegins(const PassRun &R, uint64_t Clock) {
  if (!Shared)
    return;
  if (IsFork)
    return paceFork(R, Clock);
  Shared->RunOfJob.store(R.Id, std::memory_order_relaxed);
  if (R.Id > Shared->RunOfFork.load(std::memory_order_relaxed) + MaxLagRuns) {
    stop();
    NextStart = R.Id + R.Id / 2;
  }
}

void RunAhead::paceFork(const PassRun &R, uint64_t Clock) {
  Shared->RunOfFork.store(R.Id, std::memory_order_relaxed);
  unsigned RunOfJob = Shared->RunOfJob.load(std::memory_order_relaxed);
  Lead.emplace_back(R.Id, Clock);
  while (Lead.front().first < std::min(RunOfJob, R.Id))
    Lead.pop_front();
  // Resuming costs a fingerprint, so it takes a longer lead than going on.
  uint64_t Needed = FirstAuditedRun ? MinLeadNanos : 2 * MinLeadNanos;
  if (Lead.back().second - Lead.front().second < Needed)
    FirstAuditedRun.reset();
  else if (!FirstAuditedRun)
    FirstAuditedRun = R.Id;
}

void RunAhead::checksBegin(const PassRun &R) {
  if (!Shared)
    return;
  History = FastHasher()(History, R.Id, R.Pass->Id, R.ReportedChange).get();
  // A plugin's pass is the likeliest to be wrong in a way that depends on
  // addresses, and those differ between the two processes.
  SharesChecks = !R.Pass->IsPlugin && !skipsAudits(R);
}

bool RunAhead::passes(uint64_t Subject, function_ref<bool()> Check) {
  FastHasher Key;
  Key(History, Subject);
  auto &Slot = Shared->Passed[Key.half() % std::size(Shared->Passed)];
  if (Slot.load(std::memory_order_relaxed) == Key.get())
    return true;
  bool Passed = Check();
  if (Passed && IsFork)
    Slot.store(Key.get(), std::memory_order_relaxed);
  return Passed;
}
