// Allows, redirects or refuses each access to a file.

#include "process/FileAccess.h"
#include "process/Channel.h"
#include "process/Sandbox.h"
#include "process/TempFiles.h"
#include "llvm/ADT/StringSet.h"
#include <cerrno>
#include <climits>
#include <mutex>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace passlens;

namespace {
struct FileGuard {
  /// A pass may have threads.
  std::recursive_mutex Lock;
  int NullFile = open("/dev/null", O_RDWR);
  bool RestrictsReading = false, InRequest = false, InJob = false;
  std::vector<std::string> Project, Allowed;
  StringSet<> LookedUp, Refused;
  json::Array Unsent;
  /// Holds the inode that each descriptor was last opened to read.
  DenseMap<int, ino_t> Inputs;
};
} // namespace

/// This is null until guardFiles(), since files are opened before main().
static FileGuard *TheGuard;

void passlens::guardFiles() { TheGuard = new FileGuard; }
bool passlens::guardsFiles() { return TheGuard; }

void passlens::restrictReading(const json::Object &Load) {
  if (const json::Object *Readable = Load.getObject("readable")) {
    TheGuard->Project = stringsField(*Readable, "project");
    TheGuard->Allowed = stringsField(*Readable, "allowed");
  }
  TheGuard->RestrictsReading = true;
  setTempFilePrefix(stringField(Load, "temp_prefix"));
  std::vector<std::string> Paths = TheGuard->Project;
  append_range(Paths, TheGuard->Allowed);
  lockReading(Paths);
}

void passlens::setCurrentRequest(StringRef Kind) {
  TheGuard->InRequest = !Kind.empty() && Kind != "fork";
  TheGuard->InJob = Kind == "run";
}

void passlens::noteRefusal(const char *Action, StringRef Path) {
  std::lock_guard Locked(TheGuard->Lock);
  if (!TheGuard->Refused.insert((Twine(Action) + Path).str()).second)
    return;
  json::Object Refusal{{"action", Action}, {"path", text(Path)}};
  if (!Self.Crash->Pass.get().empty())
    Refusal["pass"] = text(Self.Crash->Pass.get());
  if (TheGuard->InJob)
    send("refused", std::move(Refusal));
  else
    TheGuard->Unsent.push_back(std::move(Refusal));
}

json::Array passlens::takeRefusals() {
  return std::exchange(TheGuard->Unsent, json::Array());
}

void passlens::noteLookup(const char *Path) {
  if (!TheGuard || !TheGuard->RestrictsReading || !TheGuard->InRequest)
    return;
  std::lock_guard Locked(TheGuard->Lock);
  char Current[PATH_MAX];
  if (*Path != '/' && !getcwd(Current, sizeof Current))
    return;
  std::string Absolute =
      *Path == '/' ? Path : std::string(Current) + "/" + Path;
  if (!TheGuard->LookedUp.insert(Absolute).second)
    return;
  json::Object Lookup{{"path", text(Absolute)}};
  if (struct stat Status; fstatat(AT_FDCWD, Path, &Status, 0) == 0)
    Lookup["modified"] = json::Array{int64_t(Status.st_mtim.tv_sec),
                                     int64_t(Status.st_mtim.tv_nsec)};
  send("lookup", std::move(Lookup));
}

/// Returns the rest of Path, from the slash on, if Path is Root or is in it.
static std::optional<StringRef> beneath(StringRef Root, StringRef Path) {
  if (Path.consume_front(Root.rtrim('/')) && (Path.empty() || Path[0] == '/'))
    return Path;
  return std::nullopt;
}

/// Returns the protocol's ViolationKind that forbids reading this real path, or
/// null. The server applies the same rules to the files that it reads itself.
static const char *prohibition(const char *Real) {
  const char *Why = "outside_project";
  for (StringRef Root : TheGuard->Project)
    if (std::optional<StringRef> Rest = beneath(Root, Real); Rest && Why)
      Why = Rest->contains("/.") ? "hidden" : nullptr;
  for (StringRef Root : TheGuard->Allowed)
    if (beneath(Root, Real))
      Why = nullptr;
  if (struct stat Status; !Why && fstatat(AT_FDCWD, Real, &Status, 0) == 0 &&
                          !S_ISREG(Status.st_mode) && !S_ISDIR(Status.st_mode))
    return "irregular";
  return Why;
}

static int openChecked(int Directory, const char *Path) {
  int FD = syscall(SYS_openat, Directory, Path, CheckedOpenFlags);
  return FD < 0 ? -errno : FD;
}

static int openToRead(int Directory, const char *Path, CallOrigin From) {
  if (!TheGuard->RestrictsReading)
    return openChecked(Directory, Path);
  if (std::optional<int> FD = readTempFile(Path))
    return *FD;
  // The C library can call this from inside malloc, so the heap is not used
  // until the path is known not to be a system file.
  char Joined[PATH_MAX + 32], Real[PATH_MAX];
  if (*Path != '/' && Directory != AT_FDCWD) {
    snprintf(Joined, sizeof Joined, "/proc/self/fd/%d/%s", Directory, Path);
    Path = Joined;
  }
  if (!realpath(Path, Real)) {
    int Error = errno;
    noteLookup(Path);
    return -Error;
  }
  if (StringRef(Real) == "/dev/null")
    return dup(TheGuard->NullFile);
  const char *Why = prohibition(Real);
  // LLVM asks for these by itself, and manages without them.
  bool IsOptional =
      is_contained({"/dev/urandom", "/proc/cpuinfo"}, StringRef(Path));
  if (Why &&
      (From == CallOrigin::SystemCall || IsOptional || !TheGuard->InRequest))
    return -EACCES;
  noteLookup(Path);
  // A pass that went on without its file would give a wrong result.
  if (Why)
    finish("forbidden", json::Object{{"why", Why}, {"subject", text(Path)}});
  return openChecked(AT_FDCWD, Real);
}

static int openToWrite(StringRef Path, int Flags) {
  if (Path == "/dev/stdout")
    return dup(STDOUT_FILENO);
  if (Path == "/dev/stderr")
    return dup(STDERR_FILENO);
  if (isTempFile(Path))
    return writeTempFile(Path, Flags & O_TRUNC);
  if (Path != "/dev/null")
    noteRefusal("write", Path);
  return dup(TheGuard->NullFile);
}

int passlens::openGuarded(int Directory, const char *Path, int Flags,
                          CallOrigin From) {
  std::lock_guard Locked(TheGuard->Lock);
  if (Flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC))
    return openToWrite(Path, Flags);
  int FD = openToRead(Directory, Path, From);
  if (struct stat Status;
      From == CallOrigin::Function && FD >= 0 && fstat(FD, &Status) == 0)
    TheGuard->Inputs[FD] = Status.st_ino;
  return FD;
}

bool passlens::hasOpenInput() {
  std::lock_guard Locked(TheGuard->Lock);
  return any_of(TheGuard->Inputs, [](const auto &Input) {
    struct stat Status;
    return fstat(Input.first, &Status) == 0 && Status.st_ino == Input.second;
  });
}

void passlens::changeGuarded(const char *Path) {
  if (!isTempFile(Path))
    noteRefusal("write", Path);
}

void passlens::renameGuarded(const char *From, const char *To) {
  std::lock_guard Locked(TheGuard->Lock);
  if (!renameTempFile(From, To))
    noteRefusal("write", To);
}

void passlens::removeGuarded(const char *Path) {
  if (faccessat(AT_FDCWD, Path, F_OK, 0) == 0)
    changeGuarded(Path);
}
