// Implements the steps of the llc program that differ between LLVM versions.

#ifndef PASSLENS_COMPAT_LLC_H
#define PASSLENS_COMPAT_LLC_H

#include "compat/MachineIR.h"

namespace passlens::compat {

/// Returns false for a flag that llc has only in other versions.
bool llcHasFlag(StringRef Name);
/// Registers the legacy passes that llc has and opt lacks.
void initializeLlcPasses(PassRegistry &Registry);

/// Takes the CPU, the features and the models from the code generator's flags.
std::unique_ptr<TargetMachine> createTargetMachine(const Target &Of,
                                                   const Triple &T,
                                                   const TargetOptions &Options,
                                                   CodeGenOptLevel Level);
void setPrinterOptions(MCTargetOptions &Options,
                       std::optional<unsigned> Variant,
                       ArrayRef<std::string> InstPrinterOptions);
/// Returns whether llc warns that this target ignores -fp-contract.
bool ignoresFPContract(const Triple &T);
/// Tells the target that the input need not follow the ABI for arguments.
void allowAnyArgumentABI(TargetOptions &Options);
/// Returns whether the target's code is meant to pass the machine verifier.
bool isMachineVerifierClean(const TargetMachine &TM);

MachineModuleInfoWrapperPass *createMachineModuleInfoPass(TargetMachine &TM);
/// Returns whether the plugin has generated the code in place of llc.
bool generatesCode(const PassPlugin &Plugin, Module &M, TargetMachine &TM,
                   raw_pwrite_stream &OS);
void addMIR2VecPrinters(legacy::PassManager &PM, bool Vocabulary,
                        bool Embeddings);

/// These three are for the new pass manager.
void registerCodeGenCallback(PassInstrumentationCallbacks &PIC,
                             TargetMachine &TM);
/// Adds the passes with which `llc -passes=` ends.
void addMIRPrinter(ModulePassManager &MPM, raw_ostream &OS, bool Verify);
struct NewPMCodeGenOptions {
  bool DisableVerify, LogPasses;
  /// This is the value of -regalloc-npm, or empty.
  StringRef RegisterAllocator;
};
Error buildCodeGenPipeline(TargetMachine &TM, ModulePassManager &MPM,
                           ModuleAnalysisManager &MAM, MachineModuleInfo &MMI,
                           PassInstrumentationCallbacks &PIC,
                           raw_pwrite_stream &OS, raw_pwrite_stream *DwoOS,
                           const NewPMCodeGenOptions &Options);

} // namespace passlens::compat

#endif
