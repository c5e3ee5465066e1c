// Starts the worker, and dispatches the requests that each of its processes
// receives. The protocol crate describes them.

#include "compat/Polly.h"
#include "driver/FileCheck.h"
#include "driver/LLVMInfo.h"
#include "driver/LlcModule.h"
#include "driver/OptFlags.h"
#include "driver/OptModule.h"
#include "driver/OptPassEnv.h"
#include "driver/SelfTestPass.h"
#include "driver/TargetInfo.h"
#include "inspect/Canonicalize.h"
#include "inspect/Inspector.h"
#include "inspect/Interpret.h"
#include "passes/PluginLoader.h"
#include "passes/PluginRegistry.h"
#include "process/Allowlist.h"
#include "process/Crash.h"
#include "process/FileAccess.h"
#include "process/Fork.h"
#include "process/OutputCapture.h"
#include "process/Prefault.h"
#include "process/Sandbox.h"
#include "process/Sanitizers.h"
#include "trace/InvalidationProbe.h"
#include "llvm/Support/MemoryBuffer.h"
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace passlens;

static Module &validModule(LoadedModule &S) {
  if (!S.M)
    reject("request", "there is no valid module");
  return *S.M;
}

static std::unique_ptr<LoadedModule> loadModule(const json::Object &Fields,
                                                std::string Source) {
  static bool HasLoaded;
  if (std::exchange(HasLoaded, true))
    reject("request", "this process has loaded a module already");
  std::unique_ptr<LoadedModule> S = std::make_unique<OptModule>();
  if (stringField(Fields, "tool") == "llc")
    S = std::make_unique<LlcModule>();
  S->load(Fields, std::move(Source));
  return S;
}

static void runJob(LoadedModule &S, const json::Object &Fields) {
  validModule(S);
  S.run(Fields);
}

static void inspectModule(LoadedModule &S, const json::Object &Fields) {
  Module &M = validModule(S);
  OptPassEnv Env(S);
  Env.prepareToRun();
  sendInspection(M, Env.FAM, Fields);
}

[[noreturn]] static void serve() {
  RequestReader Requests;
  ForkSupervisor Forks;
  std::unique_ptr<LoadedModule> Loaded = std::make_unique<OptModule>();
  while (true) {
    setCurrentRequest("");
    flushEvents();
    if (!Requests.hasInput())
      Forks.reapUntilRequest();
    std::optional<Request> R = Requests.next();
    if (!R) {
      Self.Crash->Finished = true;
      _exit(0);
    }
    setCurrentRequest(R->Kind);
    if (!isSandboxed())
      requireAllowlisted(R->Fields);
    if (R->Kind == "fork")
      Forks.fork(Requests);
    else if (R->Kind == "warm")
      prefaultPages();
    else if (R->Kind == "self_test")
      IsSelfTest = true;
    else if (R->Kind == "load")
      Loaded = loadModule(R->Fields, std::move(R->Payload));
    else if (R->Kind == "run")
      runJob(*Loaded, R->Fields);
    else if (R->Kind == "llvm_info")
      sendLLVMInfo(*Loaded);
    else if (R->Kind == "target_info")
      sendTargetInfo(R->Fields);
    else if (R->Kind == "parse_pipelines")
      sendParsedPipelines(*Loaded, stringsField(R->Fields, "texts"));
    else if (R->Kind == "file_check")
      runFileCheck(R->Fields, R->Payload);
    else if (R->Kind == "inspect")
      inspectModule(*Loaded, R->Fields);
    else if (R->Kind == "canonicalize")
      sendCanonical(validModule(*Loaded), R->Fields);
    else if (R->Kind == "compare_pairs")
      sendComparedPairs(validModule(*Loaded), *Loaded->Library);
    else if (R->Kind == "evaluate")
      sendEvaluation(validModule(*Loaded), *Loaded->Library, R->Fields);
    else
      reject("request", "unknown request " + R->Kind);
  }
}

/// Runs one job without forking or catching signals, so that a debugger can
/// follow it. Passes print to the debugger's terminal.
static int runUnderDebugger(const char *ModulePath, const char *RequestsPath,
                            ArrayRef<char *> Plugins) {
  ExitOnError Check("passlens-worker: ");
  auto Read = [&](const char *Path) {
    return Check(errorOrToExpected(MemoryBuffer::getFile(Path)))
        ->getBuffer()
        .str();
  };
  json::Value Requests = Check(json::parse(Read(RequestsPath)));
  const json::Object *Both = Requests.getAsObject();
  if (!Both || !Both->getObject("load") || !Both->getObject("run"))
    Check(createStringError("the requests must be a load and a run"));
  Self = ProcessLink::create(open("/dev/null", O_WRONLY));
  initializeLLVM();
  Check(loadPlugins(Plugins));
  InvalidationProbe::get();
  enterSandbox();
  runJob(*loadModule(*Both->getObject("load"), Read(ModulePath)),
         *Both->getObject("run"));
  return 0;
}

int main(int Argc, char **Argv) {
  if (Argc >= 4 && StringRef(Argv[1]) == "--debug")
    return runUnderDebugger(Argv[2], Argv[3],
                            ArrayRef(Argv, Argc).drop_front(4));
  struct stat Input;
  if (fstat(STDIN_FILENO, &Input) || !S_ISSOCK(Input.st_mode)) {
    errs() << "This is passlens's worker for LLVM " LLVM_VERSION_STRING
              ". passlens starts it by itself.\n";
    return 2;
  }
  Self = ProcessLink::create(dup(STDIN_FILENO));
  if (!Self.Crash)
    return 1;
  fcntl(Self.Socket, F_SETFL, 0);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  // The forks of a killed job are reaped here, since a container may lack init.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  initializeLLVM();
  if (Error E = loadPlugins(ArrayRef(Argv, Argc).drop_front()))
    reject("plugin", toString(std::move(E)));
  installCrashHandlers();
  PluginRegistry::discover();
  InvalidationProbe::get();
  outs().flush();
  fflush(stdout);

  // Only a build with assertions has this flag.
  bool Assertions = cl::getRegisteredOptions().count("debug-only");
  send("ready", json::Object{{"version", LLVM_VERSION_STRING},
                             {"assertions", Assertions},
                             {"polly", compat::isPollyLinked()},
                             {"sees_scops", compat::hasPollyHeaders()},
                             {"lacks_file_check", !hasFileCheck()},
                             {"confinement", enterSandbox()}});
  serve();
}
