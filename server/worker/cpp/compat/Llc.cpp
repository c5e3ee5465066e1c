// Implements the steps of the llc program that differ between LLVM versions.

#include "compat/Llc.h"
#include "compat/Detect.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineVerifier.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/CGPassBuilderOption.h"

namespace llvm {
class LLVMTargetMachine;
} // namespace llvm

using namespace passlens;

/// In LLVM 19, the code generator's part of a target machine is in a subclass.
static auto &forCodeGen(TargetMachine &TM) {
  using namespace compat;
  return firstThatCompiles(
      TM, ALT((void(It.isMachineVerifierClean()), It)),
      ALT(static_cast<Deferred<LLVMTargetMachine, decltype(It)> &>(It)));
}

bool compat::llcHasFlag(StringRef Name) {
  if (Name == "M")
    return ifItCompiles(MCTargetOptions(), ALT(void(It.InstPrinterOptions)));
  if (Name == "output-asm-variant")
    return ifItCompiles(MCTargetOptions(), ALT(void(It.OutputAsmVariant)));
#if !__has_include("llvm/CodeGen/MIR2Vec.h")
  if (Name.starts_with("print-mir2vec"))
    return false;
#endif
  // These flags are in llc's own source, so no header shows which exist.
  if (Name == "verify-each")
    return LLVM_VERSION_MAJOR >= 20;
  if (Name == "pgo-kind" || Name == "load-pass-plugin")
    return LLVM_VERSION_MAJOR >= 22;
  return true;
}

void compat::initializeLlcPasses(PassRegistry &R) {
  initializeCodeGen(R);
  initializeScavengerTestPass(R);
  ifItCompiles(R, ALT(initializeHardwareLoopsLegacyPass(It)));
  ifItCompiles(R, ALT(initializeLowerIntrinsicsPass(It)));
}

std::unique_ptr<TargetMachine>
compat::createTargetMachine(const Target &Of, const Triple &T,
                            const TargetOptions &Options,
                            CodeGenOptLevel Level) {
  std::string CPU = codegen::getCPUStr(), Features = codegen::getFeaturesStr();
  auto Relocations = codegen::getExplicitRelocModel();
  auto Code = codegen::getExplicitCodeModel();
  return std::unique_ptr<TargetMachine>(firstThatCompiles(
      T,
      ALT(Of.createTargetMachine(It, CPU, Features, Options, Relocations, Code,
                                 Level)),
      ALT(Of.createTargetMachine(It.str(), CPU, Features, Options, Relocations,
                                 Code, Level))));
}

void compat::setPrinterOptions(MCTargetOptions &Options,
                               std::optional<unsigned> Variant,
                               ArrayRef<std::string> InstPrinterOptions) {
  if (Variant)
    ifItCompiles(Options, ALT(It.OutputAsmVariant = *Variant));
  ifItCompiles(Options, ALT(It.InstPrinterOptions = InstPrinterOptions.vec()));
}

bool compat::ignoresFPContract(const Triple &T) {
  return LLVM_VERSION_MAJOR >= 22 && T.isX86() &&
         codegen::getFuseFPOps() != FPOpFusion::Standard;
}

void compat::allowAnyArgumentABI(TargetOptions &Options) {
  ifItCompiles(Options, ALT(void(It.VerifyArgABICompliance = false)));
}

bool compat::isMachineVerifierClean(const TargetMachine &TM) {
  return forCodeGen(const_cast<TargetMachine &>(TM)).isMachineVerifierClean();
}

MachineModuleInfoWrapperPass *
compat::createMachineModuleInfoPass(TargetMachine &TM) {
  return new MachineModuleInfoWrapperPass(&forCodeGen(TM));
}

bool compat::generatesCode(const PassPlugin &Plugin, Module &M,
                           TargetMachine &TM, raw_pwrite_stream &OS) {
  bool Generated = false;
  ifItCompiles(Plugin, ALT(Generated = It.invokePreCodeGenCallback(
                               M, TM, codegen::getFileType(), OS)));
  return Generated;
}

void compat::addMIR2VecPrinters(legacy::PassManager &PM, bool Vocabulary,
                                bool Embeddings) {
  if (Vocabulary)
    ifItCompiles(errs(), ALT(PM.add(createMIR2VecVocabPrinterLegacyPass(It))));
  if (Embeddings)
    ifItCompiles(errs(), ALT(PM.add(createMIR2VecPrinterLegacyPass(It))));
}

void compat::registerCodeGenCallback(PassInstrumentationCallbacks &PIC,
                                     TargetMachine &TM) {
  llvm::registerCodeGenCallback(PIC, forCodeGen(TM));
}

void compat::addMIRPrinter(ModulePassManager &MPM, raw_ostream &OS,
                           bool Verify) {
  MPM.addPass(PrintMIRPreparePass(OS));
  MachineFunctionPassManager MFPM;
  if (Verify)
    MFPM.addPass(MachineVerifierPass());
  MFPM.addPass(PrintMIRPass(OS));
  FunctionPassManager FPM;
  FPM.addPass(createFunctionToMachineFunctionPassAdaptor(std::move(MFPM)));
  MPM.addPass(createModuleToFunctionPassAdaptor(std::move(FPM)));
}

Error compat::buildCodeGenPipeline(TargetMachine &TM, ModulePassManager &MPM,
                                   [[maybe_unused]] ModuleAnalysisManager &MAM,
                                   [[maybe_unused]] MachineModuleInfo &MMI,
                                   PassInstrumentationCallbacks &PIC,
                                   raw_pwrite_stream &OS,
                                   raw_pwrite_stream *DwoOS,
                                   const NewPMCodeGenOptions &Options) {
  CGPassBuilderOption Builder = getCGPassBuilderOption();
  Builder.DisableVerify = Options.DisableVerify;
  Builder.DebugPM = Options.LogPasses;
  if (StringRef Name = Options.RegisterAllocator; !Name.empty()) {
    RegAllocType Type = StringSwitch<RegAllocType>(Name)
                            .Case("basic", RegAllocType::Basic)
                            .Case("fast", RegAllocType::Fast)
                            .Case("greedy", RegAllocType::Greedy)
                            .Case("pbqp", RegAllocType::PBQP)
                            .Default(RegAllocType::Default);
    firstThatCompiles(Builder, ALT(void(It.RegAlloc = Type)),
                      ALT(void(It.RegAlloc = Name)));
  }
  CodeGenFileType Kind = codegen::getFileType();
  return firstThatCompiles(
      forCodeGen(TM),
      ALT(It.buildCodeGenPipeline(MPM, MAM, OS, DwoOS, Kind, Builder,
                                  MMI.getContext(), &PIC)),
      ALT(It.buildCodeGenPipeline(MPM, OS, DwoOS, Kind, Builder, &PIC)));
}
