// Implements the steps of the opt program that differ between LLVM versions.

#include "compat/Opt.h"
#include "compat/Detect.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/MCTargetOptionsCommandFlags.h"
#include "llvm/Support/DebugCounter.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/ThinLTOBitcodeWriter.h"
#include "llvm/Transforms/IPO/WholeProgramDevirt.h"

#if __has_include("llvm/Analysis/RuntimeLibcallInfo.h")
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#define HAS_RUNTIME_LIBRARY
#endif
#if __has_include("llvm/Transforms/Utils/ProfileVerify.h")
#include "llvm/Transforms/Utils/ProfileVerify.h"
#define HAS_PROFILE_VERIFIER
#endif
#if __has_include("llvm/Transforms/Utils/AssignGUID.h")
#include "llvm/Transforms/Utils/AssignGUID.h"
#define HAS_ASSIGN_GUID
#endif

// A name is found in a nested `fallback` only if LLVM does not declare it.
namespace llvm {
class LLVMTargetMachine;

namespace fallback {
/// LLVM 19 has this flag, but no header declares it.
static struct {
  explicit operator bool() const {
    cl::Option *Flag = cl::getRegisteredOptions()["print-pipeline-passes"];
    return *static_cast<cl::opt<bool> *>(Flag);
  }
} PrintPipelinePasses [[maybe_unused]];
} // namespace fallback
using namespace fallback;

namespace codegen {
namespace fallback {
struct RegisterMTuneFlag {};
struct RegisterSaveStatsFlag {};
inline std::string getTuneCPUStr() { return ""; }
} // namespace fallback
using namespace fallback;
} // namespace codegen
} // namespace llvm

using namespace passlens;

void compat::registerCodeGenFlags() {
  static codegen::RegisterCodeGenFlags Common;
  [[maybe_unused]] static codegen::RegisterMTuneFlag Tune;
  [[maybe_unused]] static codegen::RegisterSaveStatsFlag SaveStats;
}

void compat::initializeLegacyPasses(PassRegistry &R) {
  ifItCompiles(R, ALT(initializeCallBrPreparePass(It)));
  ifItCompiles(R, ALT(initializeExpandFpLegacyPassPass(It)));
  ifItCompiles(R, ALT(initializeExpandIRInstsLegacyPassPass(It)));
  ifItCompiles(R, ALT(initializeExpandLargeDivRemLegacyPassPass(It)));
  ifItCompiles(R, ALT(initializeExpandLargeFpConvertLegacyPassPass(It)));
  ifItCompiles(R, ALT(initializeExpandMemCmpLegacyPassPass(It)));
  ifItCompiles(R, ALT(initializeExpandVectorPredicationPass(It)));
  ifItCompiles(R, ALT(initializeInlineAsmPreparePass(It)));
}

bool compat::optHasFlag(StringRef Name) {
#ifndef HAS_PROFILE_VERIFIER
  if (Name == "enable-profcheck")
    return false;
#endif
  if (Name == "enable-loopfusion")
    return ifItCompiles(PipelineTuningOptions(), ALT(void(It.LoopFusion)));
  // These flags are in opt's own source, so no header shows which exist.
  if (Name == "enable-builtin" || Name == "passes-ep-vectorizer-end")
    return LLVM_VERSION_MAJOR >= 21;
  if (Name == "bugpoint-enable-legacy-pm")
    return LLVM_VERSION_MAJOR < 23;
  return true;
}

void compat::setTriple(Module &M, const std::string &Text) {
  firstThatCompiles(M, ALT(It.setTargetTriple(Triple(Text))),
                    ALT(It.setTargetTriple(StringRef(Text))));
}

Expected<std::unique_ptr<TargetMachine>>
compat::createTargetMachine(const Triple &T, CodeGenOptLevel Level) {
  return firstThatCompiles(
      T, ALT(codegen::createTargetMachineForTriple(It, Level)),
      ALT(codegen::createTargetMachineForTriple(It.str(), Level)));
}

Expected<std::string> compat::inferLayout(const std::string &TripleText,
                                          CodeGenOptLevel Level) {
  Triple T(TripleText);
  std::string Layout;
  if (ifItCompiles(T, ALT(Layout = It.computeDataLayout(mc::getABIName())))) {
    if (Layout.empty())
      return createStringError("the target triple implies none");
    return Layout;
  }
  auto TM = createTargetMachine(T, Level);
  if (!TM)
    return TM.takeError();
  return (*TM)->createDataLayout().getStringRepresentation();
}

void compat::setFunctionAttributes(Module &M, StringRef CPU,
                                   StringRef Features) {
  std::string Tune = codegen::getTuneCPUStr();
  firstThatCompiles(
      M, ALT(codegen::setFunctionAttributes(It, CPU, Features, Tune)),
      ALT(codegen::setFunctionAttributes(CPU, Features, It)));
}

void compat::setFunctionAttributes(Function &F, StringRef CPU,
                                   StringRef Features) {
  std::string Tune = codegen::getTuneCPUStr();
  firstThatCompiles(
      F, ALT(codegen::setFunctionAttributes(It, CPU, Features, Tune)),
      ALT(codegen::setFunctionAttributes(CPU, Features, It)));
}

void compat::updateVisibility(Module &M) {
#ifdef HAS_ASSIGN_GUID
  if (hasWholeProgramVisibility(/*WholeProgramVisibilityEnabledInLTO=*/false))
    AssignGUIDPass::runOnModule(M);
#endif
  updateVCallVisibilityInModule(M, false, {}, false,
                                [](StringRef) { return true; });
}

std::unique_ptr<TargetLibraryInfoImpl>
compat::libraryInfo(const Triple &T, const TargetOptions &Options) {
  return std::unique_ptr<TargetLibraryInfoImpl>(firstThatCompiles(
      Options, ALT(new TargetLibraryInfoImpl(T, It.VecLib)),
      ALT(new Deferred<TargetLibraryInfoImpl, decltype(It)>(T))));
}

#ifdef HAS_RUNTIME_LIBRARY
void compat::addRuntimeLibrary(ModuleAnalysisManager &MAM, const Triple &T,
                               const TargetOptions &O) {
  MAM.registerPass([&] {
    return RuntimeLibraryAnalysis(T, O.ExceptionModel, O.FloatABIType,
                                  O.EABIVersion, O.MCOptions.ABIName, O.VecLib);
  });
}
void compat::addRuntimeLibrary(legacy::PassManager &PM, const Triple &T,
                               const TargetOptions &O) {
  PM.add(new RuntimeLibraryInfoWrapper(T, O.ExceptionModel, O.FloatABIType,
                                       O.EABIVersion, O.MCOptions.ABIName,
                                       O.VecLib));
}
#else
void compat::addRuntimeLibrary(ModuleAnalysisManager &, const Triple &,
                               const TargetOptions &) {}
void compat::addRuntimeLibrary(legacy::PassManager &, const Triple &,
                               const TargetOptions &) {}
#endif

Pass *compat::createPassConfig(TargetMachine &TM, legacy::PassManager &PM) {
  return firstThatCompiles(
      TM, ALT(It.createPassConfig(PM)),
      ALT(static_cast<Deferred<LLVMTargetMachine, decltype(It)> &>(It)
              .createPassConfig(PM)));
}

PGOOptions compat::emptyProfileOptions() {
  // Builds with assertions refuse options that ask for nothing.
  PGOOptions P = firstThatCompiles(
      PGOOptions::IRInstr, ALT(PGOOptions("", "", "", "", It)),
      ALT(PGOOptions("", "", "", "", vfs::getRealFileSystem(), It)));
  P.Action = PGOOptions::NoAction;
  return P;
}

void compat::setLoopFusion(PipelineTuningOptions &Tuning, bool On) {
  ifItCompiles(Tuning, ALT(It.LoopFusion = On));
}

PipelineTuningOptions &compat::tuningOf(PassBuilder &PB) { return PB.PTO; }

void compat::onVectorizerEnd(
    PassBuilder &PB,
    std::function<void(FunctionPassManager &, OptimizationLevel)> Callback) {
  ifItCompiles(PB, ALT(It.registerVectorizerEndEPCallback(Callback)));
}

#ifdef HAS_PROFILE_VERIFIER
void compat::addProfileInjector(ModulePassManager &MPM) {
  MPM.addPass(createModuleToFunctionPassAdaptor(ProfileInjectorPass()));
}
void compat::addProfileVerifier(ModulePassManager &MPM) {
  MPM.addPass(ProfileVerifierPass());
}
#else
void compat::addProfileInjector(ModulePassManager &) {}
void compat::addProfileVerifier(ModulePassManager &) {}
#endif

void compat::prepareForSummary([[maybe_unused]] ModulePassManager &MPM) {
#ifdef HAS_ASSIGN_GUID
  MPM.addPass(AssignGUIDPass());
#endif
}

void compat::addThinLTOWriter(ModulePassManager &MPM, raw_ostream &OS,
                              bool KeepUseLists) {
  MPM.addPass(firstThatCompiles(
      OS, ALT(ThinLTOBitcodeWriterPass(It, nullptr, KeepUseLists)),
      ALT(ThinLTOBitcodeWriterPass(It, nullptr))));
}

bool compat::wantsPipelinePrinted() {
  return firstThatCompiles(llvm::PrintPipelinePasses, ALT(It.has_value()),
                           ALT(static_cast<bool>(It)));
}

void compat::printPipeline(raw_ostream &OS, StringRef Text) {
  if (!ifItCompiles(llvm::PrintPipelinePasses,
                    ALT(printFormattedPipelinePasses(OS, Text, It.value()))))
    OS << Text;
}

void compat::printDebugCounters(raw_ostream &OS) {
  if (DebugCounter::instance().ShouldPrintCounter)
    DebugCounter::instance().print(OS);
}

int compat::bisectCount() {
  // Without the flag, the gate may be of another class.
  if (!cl::getRegisteredOptions()["opt-bisect-limit"]->getNumOccurrences())
    return 0;
  return static_cast<OptBisect &>(getGlobalPassGate()).LastBisectNum;
}
