// Creates the pass builder, and maps pass classes to pipeline names.

#include "passes/PassEnv.h"
#include "passes/PluginLoader.h"
#include "passes/PluginRegistry.h"
#include "passes/PollyPasses.h"

using namespace passlens;

#define HANDLE_EXTENSION(Name) PassPluginLibraryInfo get##Name##PluginInfo();
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION

PassEnv::PassEnv(TargetMachine *TM, PipelineTuningOptions Tuning,
                 std::optional<PGOOptions> PGO,
                 function_ref<void(PassBuilder &)> BeforePlugins)
    : PB(TM, Tuning, std::move(PGO), &PIC) {
  if (BeforePlugins)
    BeforePlugins(PB);
  for (const PassPlugin &Plugin : loadedPlugins())
    Plugin.registerPassBuilderCallbacks(PB);
#define HANDLE_EXTENSION(Name)                                                 \
  get##Name##PluginInfo().RegisterPassBuilderCallbacks(PB);
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION
}

void PassEnv::registerAnalyses(bool ForCodeGen) {
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  if (ForCodeGen)
    PB.registerMachineFunctionAnalyses(MFAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM, ForCodeGen ? &MFAM : nullptr);
}

StringRef PassEnv::nameOfClass(StringRef Class) {
  // ModuleInlinerWrapperPass builds these adaptors as it runs. LLVM has no name
  // for them, and several for the wrapper.
  if (Class == "ModuleInlinerWrapperPass")
    return "inliner-wrapper";
  if (Class == "ModuleToPostOrderCGSCCPassAdaptor")
    return "cgscc";
  if (Class == "DevirtSCCRepeatedPass")
    return "devirt";
  if (Class == "FunctionToMachineFunctionPassAdaptor")
    return "machine-function";
  StringRef Name = PIC.getPassNameForClassName(Class);
  if (Name.empty())
    Name = pollyNameOf(Class);
  if (Name.empty())
    Name = PluginRegistry::get().nameOfClass(Class);
  return Name.empty() ? Class : Name;
}

std::string PassEnv::spell(ModulePassManager &MPM, bool NamesPlugins) {
  std::string Text;
  raw_string_ostream OS(Text);
  MPM.printPipeline(OS, [&](StringRef Class) {
    StringRef Name = PIC.getPassNameForClassName(Class);
    if (Name.empty() && NamesPlugins)
      Name = PluginRegistry::get().nameOfClass(Class);
    return Name.empty() ? Class : Name;
  });
  return Text;
}
