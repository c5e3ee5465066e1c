// Implements the steps of the opt program that differ between LLVM versions.
// llc has many of the same steps.

#ifndef PASSLENS_COMPAT_OPT_H
#define PASSLENS_COMPAT_OPT_H

#include "compat/LLVM.h"

namespace passlens::compat {

/// Registers the code generator's flags that opt has.
void registerCodeGenFlags();
/// Registers the legacy passes that opt has in some versions only.
void initializeLegacyPasses(PassRegistry &Registry);
/// Returns false for a flag that opt has only in other versions.
bool optHasFlag(StringRef Name);

void setTriple(Module &M, const std::string &Text);
/// Returns the data layout for a module that states a triple and no layout.
Expected<std::string> inferLayout(const std::string &TripleText,
                                  CodeGenOptLevel Level);
Expected<std::unique_ptr<TargetMachine>>
createTargetMachine(const Triple &T, CodeGenOptLevel Level);
/// Applies -mcpu, -mattr and the code generator's other flags to each function.
void setFunctionAttributes(Module &M, StringRef CPU, StringRef Features);
void setFunctionAttributes(Function &F, StringRef CPU, StringRef Features);
/// Applies -whole-program-visibility.
void updateVisibility(Module &M);
std::unique_ptr<TargetLibraryInfoImpl>
libraryInfo(const Triple &T, const TargetOptions &Options);
void addRuntimeLibrary(ModuleAnalysisManager &MAM, const Triple &T,
                       const TargetOptions &Options);
void addRuntimeLibrary(legacy::PassManager &PM, const Triple &T,
                       const TargetOptions &Options);
Pass *createPassConfig(TargetMachine &TM, legacy::PassManager &PM);

PGOOptions emptyProfileOptions();
void setLoopFusion(PipelineTuningOptions &Tuning, bool On);
/// Parsing a default pipeline changes these options.
PipelineTuningOptions &tuningOf(PassBuilder &PB);
void onVectorizerEnd(
    PassBuilder &PB,
    std::function<void(FunctionPassManager &, OptimizationLevel)> Callback);
void addProfileInjector(ModulePassManager &MPM);
void addProfileVerifier(ModulePassManager &MPM);
/// Adds what has to run before a pass writes a summary of the module.
void prepareForSummary(ModulePassManager &MPM);
void addThinLTOWriter(ModulePassManager &MPM, raw_ostream &OS,
                      bool KeepUseLists);

/// Returns whether -print-pipeline-passes is given.
bool wantsPipelinePrinted();
/// Prints a pipeline in the format that -print-pipeline-passes asks for.
void printPipeline(raw_ostream &OS, StringRef Text);
/// Prints the debug counters if -print-debug-counter is given.
void printDebugCounters(raw_ostream &OS);
/// Returns how many passes -opt-bisect-limit has counted, or zero without it.
int bisectCount();

} // namespace passlens::compat

#endif
