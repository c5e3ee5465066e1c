// Starts a job of llc, chooses its pass manager, and writes its output.

#include "driver/LlcJob.h"
#include "compat/Llc.h"
#include "driver/LlcFlags.h"
#include "passes/PluginLoader.h"
#include "process/OutputCapture.h"
#include "llvm/CodeGen/CommandFlags.h"

using namespace passlens;

void LlcModule::run(const json::Object &Fields) {
  const LlcFlags &F = LlcFlags::get();
  LlcJob J(*this, Fields);
  bool HasPipeline = !stringField(Fields, "pipeline").empty() ||
                     !ToolFlags::get().Passes.empty();
  if (HasPipeline && !F.passesToRun().empty()) {
    StringRef Why =
        "The `llc -run-pass=...` syntax for the new pass manager is "
        "not supported, please use `llc -passes=<pipeline>` (or the "
        "`-p` alias for a more concise version).";
    errs() << Why << "\n";
    rejectWithStream("flags", Why);
  }
  // Creating the target machine has printed the help.
  std::vector<std::string> Features = codegen::getMAttrs();
  if (codegen::getCPUStr() == "help" ||
      (!Features.empty() && Features.front() == "help"))
    J.writeAndFinish(nullptr);
  for (const PassPlugin &Plugin : loadedPlugins())
    if (compat::generatesCode(Plugin, *M, *TM, J.output()))
      J.writeAndFinish(nullptr);
  if (HasPipeline || F.NewManager)
    generateCodeWithNewManager(J);
  generateCode(J);
}

bool passlens::choosesMachineVerification() {
  return cl::getRegisteredOptions()["verify-machineinstrs"]
      ->getNumOccurrences();
}

LlcJob::LlcJob(LlcModule &Input, const json::Object &Fields)
    : ToolJob(Input, Fields), Input(Input),
      WritesToStdout(wantsStream() && !boolField(Fields, "module_to_file")) {
  const LlcFlags &F = LlcFlags::get();
  // llc holds back an object file too, since it cannot seek in a pipe.
  IsBuffered = !WritesToStdout || F.CompileTwice ||
               codegen::getFileType() != CodeGenFileType::AssemblyFile;
  if (F.DwoOutput.empty())
    return;
  std::error_code Failure;
  Dwo = std::make_unique<raw_fd_ostream>(F.DwoOutput, Failure);
  if (Failure)
    rejectAsLlc("flags", "'" + F.DwoOutput + "': " + Failure.message());
}

std::unique_ptr<Tracer> LlcJob::createTracer(const MachineModuleInfo &MMI,
                                             MachineCodeTracker::Lookup Find) {
  if (!isTraced())
    return nullptr;
  auto Trace = std::make_unique<Tracer>(*S.M);
  Trace->Machine.emplace(*S.M, MMI, std::move(Find));
  if (IsBuffered)
    Trace->Machine->Assembly = &Buffer;
  return Trace;
}

void LlcJob::writeAndFinish(Tracer *Trace) {
  if (Trace)
    Trace->finish();
  if (WantsModule)
    ModuleText = Buffer.str();
  else if (WritesToStdout)
    outs() << Buffer;
  if (Dwo)
    Dwo->flush();
  finish(Trace);
}
