// Forks the worker, and collects what each child leaves behind.

#include "process/Fork.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "llvm/ADT/StringExtras.h"
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace passlens;

/// Makes the kernel kill this process when the pipe's last writer closes it.
static void killOnPipeClose(int KillPipe) {
  fcntl(KillPipe, F_SETOWN, getpid());
  fcntl(KillPipe, F_SETSIG, SIGKILL);
  fcntl(KillPipe, F_SETFL, O_ASYNC);
  pollfd Closed{KillPipe, POLLIN, 0};
  if (poll(&Closed, 1, 0) > 0)
    _exit(0);
}

/// Returns what fork does. The child gets Link, and watches KillPipe.
static pid_t forkWith(const ProcessLink &Link, int KillPipe) {
  bool IsReady = Link.Crash && Link.Out >= 0 && Link.Err >= 0 && KillPipe >= 0;
  pid_t Id = IsReady ? fork() : -1;
  if (Id == 0) {
    Self.release();
    Self = Link;
    killOnPipeClose(KillPipe);
    startCapture();
  }
  return Id;
}

ForkSupervisor::ForkSupervisor() {
  // SIGCHLD arrives only inside ppoll, so none is missed.
  signal(SIGCHLD, [](int) {});
  sigset_t Blocked;
  sigemptyset(&Blocked);
  sigaddset(&Blocked, SIGCHLD);
  sigprocmask(SIG_SETMASK, &Blocked, nullptr);
}

void ForkSupervisor::fork(RequestReader &Requests) {
  int Socket = Requests.takeDescriptor(), KillPipe = Requests.takeDescriptor();
  if (KillPipe < 0)
    reject("request", "a fork needs a socket and a pipe");
  // The socket must block, whatever mode the server's runtime gave it.
  fcntl(Socket, F_SETFL, 0);
  ProcessLink Child = ProcessLink::create(Socket);
  pid_t Id = forkWith(Child, KillPipe);
  if (Id == 0) {
    for (auto &[SiblingId, Sibling] : Running)
      Sibling.release();
    Running.clear();
    Requests.discard();
    return;
  }
  if (Id > 0) {
    Running.emplace(Id, Child);
  } else {
    std::string Why = std::string("cannot fork: ") + strerror(errno);
    writeAll(Socket, formatEvent("terminated", json::Object{{"cause", "memory"},
                                                            {"message", Why}}));
    Child.release();
  }
  close(KillPipe);
}

void ForkSupervisor::reapUntilRequest() {
  sigset_t NoneBlocked;
  sigemptyset(&NoneBlocked);
  pollfd Readable{Self.Socket, POLLIN, 0};
  do {
    int Status;
    for (pid_t Id; (Id = waitpid(-1, &Status, WNOHANG)) > 0;) {
      auto Child = Running.find(Id);
      if (Child == Running.end())
        continue;
      reportTermination(Child->second, Status);
      Child->second.release();
      Running.erase(Child);
    }
  } while (ppoll(&Readable, 1, nullptr, &NoneBlocked) < 0 && errno == EINTR);
}

json::Object passlens::pauseUntilResumed() {
  send("paused");
  flushEvents();
  RequestReader Requests;
  ForkSupervisor Forks;
  while (true) {
    if (!Requests.hasInput())
      Forks.reapUntilRequest();
    std::optional<Request> R = Requests.next();
    if (R && R->Kind == "resume")
      return std::move(R->Fields);
    if (!R || R->Kind != "fork")
      reject("request", "a paused replay can only fork or resume");
    Forks.fork(Requests);
  }
}

bool passlens::forkInBackground(int &KillPipe) {
  static constexpr int LowestPriority = 19;
  int Ends[2];
  if (pipe2(Ends, 0))
    return false;
  ProcessLink Nowhere = ProcessLink::create(/*Socket=*/-1);
  if (forkWith(Nowhere, Ends[0]) == 0) {
    close(Ends[1]);
    setpriority(PRIO_PROCESS, 0, LowestPriority);
    return true;
  }
  Nowhere.release();
  close(Ends[0]);
  KillPipe = Ends[1];
  return false;
}

json::Object ForkResult::find(StringRef Kind) const {
  for (const auto &[Each, Fields] : Events)
    if (Each == Kind)
      return Fields;
  return {};
}

static ForkResult readReport(const ProcessLink &Fork) {
  flushEvents(Fork);
  ForkResult Report{Fork.Crash->Finished, {}, tailOf(Fork.Err, 0, 4096)};
  std::string Lines = tailOf(Fork.Socket, 0, std::string::npos);
  for (StringRef Line : split(Lines, '\n'))
    if (std::optional<json::Value> Event =
            expectedToOptional(json::parse(Line)))
      for (auto &[Kind, Fields] : *Event->getAsObject())
        Report.Events.emplace_back(Kind.str(),
                                   std::move(*Fields.getAsObject()));
  return Report;
}

ForkResult passlens::runInFork(function_ref<void()> Work) {
  ProcessLink Fork = ProcessLink::create(memfd_create("events", 0));
  int KillPipe[2] = {-1, -1};
  suspendDeadline();
  pid_t Id = Fork.Socket >= 0 && pipe2(KillPipe, 0) == 0
                 ? forkWith(Fork, KillPipe[0])
                 : -1;
  if (Id == 0) {
    close(KillPipe[1]);
    renewDeadline(nanosNow());
    Work();
    Self.Crash->Finished = true;
    _exit(0);
  }
  while (Id > 0 && waitpid(Id, nullptr, 0) < 0 && errno == EINTR) {
  }
  ForkResult Report = Id > 0 ? readReport(Fork) : ForkResult();
  Fork.release();
  for (int End : KillPipe)
    close(End);
  renewDeadline(nanosNow());
  return Report;
}
