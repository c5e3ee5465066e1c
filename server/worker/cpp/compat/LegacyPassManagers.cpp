// Reads the legacy pass manager's private state and its execution log.

#include "compat/LegacyPassManagers.h"
#include "llvm/Analysis/LoopPass.h"
#include "llvm/Support/CommandLine.h"
#include <unistd.h>

using namespace passlens;

ArrayRef<Pass *> compat::passesOf(const PMDataManager &Manager) {
  return Manager.PassVector;
}

Loop &compat::currentLoop(PMDataManager &Manager) {
  return *static_cast<LPPassManager &>(Manager).CurrentLoop;
}

bool compat::isCurrentLoopDeleted(PMDataManager &Manager) {
  return static_cast<LPPassManager &>(Manager).CurrentLoopDeleted;
}

/// This is -debug-pass=Executions, whose enum is private to LLVM.
static constexpr unsigned ExecutionsLevel = 3;

static unsigned &debugPassLevel() {
  cl::Option *Flag = cl::getRegisteredOptions()["debug-pass"];
  return static_cast<cl::opt<unsigned> *>(Flag)->getValue();
}

static std::function<void(const LoggedStep &)> LogListener;
static std::string HeldLine;
static bool UserWantsLog;

/// Parses "[date time] 0x1234 Executing Pass 'X' on Function 'f'...".
static std::optional<LoggedStep> parseStep(StringRef Line) {
  LoggedStep Step;
  uintptr_t Address;
  Line = Line.split("] 0x").second;
  if (Line.consumeInteger(16, Address) || !Line.consume_back("'...\n"))
    return std::nullopt;
  Step.Manager = reinterpret_cast<PMDataManager *>(Address);
  Line = Line.ltrim();
  if (Line.consume_front("Executing Pass '"))
    Step.Kind = LoggedStep::Executing;
  else if (Line.consume_front("Made Modification '"))
    Step.Kind = LoggedStep::Modified;
  else if (Line.consume_front("Freeing Pass '"))
    Step.Kind = LoggedStep::Freeing;
  else
    return std::nullopt;
  std::tie(Step.PassName, Line) = Line.split("' on ");
  Step.UnitName = Line.split('\'').second;
  return Step;
}

namespace {
/// This is constructed in place of errs(), so it must not add fields.
struct LogFilterStream : raw_fd_ostream {
  LogFilterStream()
      : raw_fd_ostream(STDERR_FILENO, false, /*unbuffered=*/true) {}

  /// The log's lines come in pieces, and start with a bracket and then a time.
  void write_impl(const char *Data, size_t Size) override {
    StringRef Piece(Data, Size);
    if (HeldLine.empty() && Piece != "[")
      return raw_fd_ostream::write_impl(Data, Size);
    HeldLine += Piece;
    StringRef Start = StringRef(HeldLine).drop_front().take_front(5);
    bool IsLog = all_of(Start.take_front(4), isDigit) &&
                 (Start.size() < 5 || Start.back() == '-');
    if (IsLog && !Piece.ends_with("\n"))
      return;
    std::string Line = std::exchange(HeldLine, "");
    std::optional<LoggedStep> Step = parseStep(Line);
    if (!Step || UserWantsLog)
      raw_fd_ostream::write_impl(Line.data(), Line.size());
    if (Step)
      LogListener(*Step);
  }
};

/// Raises the log level late, since any level makes LLVM dump the structure.
struct LogStarter : ImmutablePass {
  static inline char ID;
  LogStarter() : ImmutablePass(ID) {
    // LLVM 19 cannot add an immutable pass that is not registered.
    static PassInfo Info("", "", &ID, nullptr, false, false);
    PassRegistry::getPassRegistry()->registerPass(Info);
  }
  bool doInitialization(Module &) override {
    debugPassLevel() = ExecutionsLevel;
    return false;
  }
};
} // namespace

void passlens::tapExecutionLog(
    legacy::PassManager &PM, std::function<void(const LoggedStep &)> Listener) {
  static_assert(sizeof(LogFilterStream) == sizeof(raw_fd_ostream));
  LogListener = std::move(Listener);
  UserWantsLog = debugPassLevel() >= ExecutionsLevel;
  if (legacy::debugPassSpecified())
    debugPassLevel() = std::max(debugPassLevel(), ExecutionsLevel);
  else
    PM.legacy::PassManager::add(new LogStarter);
  new (&errs()) LogFilterStream;
}
