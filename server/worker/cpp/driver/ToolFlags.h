// Defines the flags that both opt and llc have, and that are not in LLVM's
// libraries.

#ifndef PASSLENS_DRIVER_TOOLFLAGS_H
#define PASSLENS_DRIVER_TOOLFLAGS_H

#include "compat/LLVM.h"
#include "llvm/Remarks/HotnessThresholdParser.h"
#include "llvm/Support/CommandLine.h"

namespace passlens {

enum class PassLogging { None, Normal, Verbose, Quiet };

struct ToolFlags {
  using Switch = cl::opt<bool>;
  using Text = cl::opt<std::string>;
  using Texts = cl::list<std::string>;

  /// The flags exist once LLVM has been initialized.
  static ToolFlags &get() { return *Instance; }
  /// Parses all registered flags, and rejects what the tool rejects. A process
  /// can call this only once.
  void parse(const char *Tool, ArrayRef<std::string> Arguments);

  Text Passes{"passes", cl::desc("The pipeline to run")};
  cl::alias PassesAlias{"p", cl::aliasopt(Passes), cl::desc("As -passes")};
  cl::opt<PassLogging> LogPasses{
      "debug-pass-manager", cl::ValueOptional, cl::init(PassLogging::None),
      cl::desc("Log each pass and analysis"),
      cl::values(clEnumValN(PassLogging::Normal, "", ""),
                 clEnumValN(PassLogging::Quiet, "quiet", "Without analyses"),
                 clEnumValN(PassLogging::Verbose, "verbose", "With adaptors"))};

  Text Input{cl::Positional, cl::desc("<input>")};
  Text TargetTriple{"mtriple", cl::desc("Replace the module's target triple")};
  Switch NoLibCalls{"disable-simplify-libcalls",
                    cl::desc("Treat no function as a library builtin")};
  Switch DiscardNames{"discard-value-names", cl::desc("Drop all local names")};
  Switch NoVerify{"disable-verify",
                  cl::desc("Verify neither input nor output")};
  Switch VerifyEach{"verify-each", cl::desc("Verify the IR after every pass")};
  Text OutputFile{"o", cl::desc("The output file")};
  Text RemarksFile{"pass-remarks-output", cl::desc("A file for remarks")};
  Text RemarksFilter{"pass-remarks-filter",
                     cl::desc("The passes whose remarks go to the file")};
  Text RemarksFormat{"pass-remarks-format", cl::init("yaml"),
                     cl::desc("The format of the remarks file")};
  Switch RemarksHotness{"pass-remarks-with-hotness",
                        cl::desc("Add profile counts to remarks")};
  cl::opt<std::optional<uint64_t>, false, remarks::HotnessThresholdParser>
      RemarksThreshold{"pass-remarks-hotness-threshold", cl::init(0),
                       cl::desc("Omit remarks on code colder than this")};

  Switch TimeTrace{"time-trace", cl::desc("Profile the passes")};
  Text TimeTraceFile{"time-trace-file", cl::desc("A file for -time-trace")};
  cl::opt<unsigned> TimeTraceGrain{
      "time-trace-granularity", cl::init(500),
      cl::desc("The least time that -time-trace keeps")};

  // These are accepted so that RUN lines with them still run. The worker loads
  // only the plugins that it was started with.
  Texts Plugins{"load-pass-plugin", cl::desc("A plugin with passes")};
  Texts Libraries{"load", cl::desc("A library to load")};

protected:
  ToolFlags() { Instance = this; }

private:
  static inline ToolFlags *Instance;
};

DenseSet<cl::Option *> registeredFlags();

} // namespace passlens

#endif
