// Builds and runs the code generator under the legacy pass manager, as llc
// does.

#include "compat/Llc.h"
#include "compat/Opt.h"
#include "driver/LlcFlags.h"
#include "driver/LlcJob.h"
#include "legacy/LegacyInstrumentation.h"
#include "process/OutputCapture.h"
#include "trace/ProgressObserver.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace passlens;

namespace {
/// Tells the instrumentation about each pass that the target adds.
///
/// To learn where -verify-machineinstrs would verify, an audit sets that flag
/// and drops the verifiers again, which leaves the pipeline as it was.
class CodeGenPassManager : public legacy::PassManager {
public:
  CodeGenPassManager(LlcJob &J, LegacyInstrumentation &Callbacks);
  void add(Pass *P) override;

  /// If this is set, the next pass is that of -run-pass with this index.
  std::optional<unsigned> NextRunPass;

private:
  static AnalysisID idOf(Pass *Owned) {
    return std::unique_ptr<Pass>(Owned)->getPassID();
  }
  std::optional<unsigned> takeElement(StringRef Name);

  LlcJob &J;
  LegacyInstrumentation &Callbacks;
  const std::vector<std::string> Named = LlcFlags::get().namedPasses();
  const AnalysisID Verifier = idOf(createMachineVerifierPass("")),
                   Printer = idOf(createPrintMIRPass(nulls())),
                   Deleter = idOf(createFreeMachineFunctionPass());
  /// This is the last pass that the trace shows.
  const Pass *Last = nullptr;
  bool IsSelecting = false;
};
} // namespace

CodeGenPassManager::CodeGenPassManager(LlcJob &J,
                                       LegacyInstrumentation &Callbacks)
    : J(J), Callbacks(Callbacks) {
  if (!J.isAudited() || choosesMachineVerification() ||
      !compat::isMachineVerifierClean(*J.S.TM))
    return;
  StringRef Flag = "verify-machineinstrs";
  cl::getRegisteredOptions()[Flag]->addOccurrence(0, Flag, "true");
  J.VerifiesMachineCode = MachineVerification::Audit;
}

std::optional<unsigned> CodeGenPassManager::takeElement(StringRef Name) {
  if (!LlcFlags::get().passesToRun().empty())
    return std::exchange(NextRunPass, std::nullopt);
  auto It = find(Named, Name);
  return It == Named.end() ? std::nullopt
                           : std::optional<unsigned>(It - Named.begin());
}

void CodeGenPassManager::add(Pass *P) {
  AnalysisID Id = P->getPassID();
  std::string Name = legacyNameOf(*P);
  std::optional<unsigned> Element = takeElement(Name);
  if (Id == Verifier && !Element) {
    if (Last)
      Callbacks.traitsOf(Last).IsVerifiedAfter = true;
    if (J.VerifiesMachineCode == MachineVerification::Audit)
      return delete P;
    J.VerifiesMachineCode = MachineVerification::Pipeline;
  }
  if (Id == Deleter && Last) {
    CodeGenTraits &Traits = Callbacks.traitsOf(Last);
    Traits.IsLast = true;
    Traits.EmitsAssembly =
        LlcFlags::get().passesToRun().empty() &&
        TargetPassConfig::willCompleteCodeGenPipeline() &&
        codegen::getFileType() == CodeGenFileType::AssemblyFile;
  }
  if (!Element && is_contained({Verifier, Printer, Deleter}, Id)) {
    Callbacks.expect(*P, NoElement, Role::Epilogue);
  } else if (!P->getAsImmutablePass()) {
    Callbacks.expect(*P, Element.value_or(NoElement),
                     Element ? Role::Written : Role::Member);
    if (StringRef(Name).ends_with("-isel"))
      IsSelecting = Name != "finalize-isel";
    Callbacks.traitsOf(P).PrecedesFinalizeISel = IsSelecting;
    Last = P;
  }
  legacy::PassManager::add(P);
}

/// Adds the passes of -run-pass, and the printer of their result.
static void addPassesToRun(LlcJob &J, CodeGenPassManager &PM,
                           MachineModuleInfoWrapperPass *MMI) {
  if (!J.Input.MIR)
    rejectAsLlc("flags", "run-pass is for .mir file only.");
  auto &Config =
      *static_cast<TargetPassConfig *>(compat::createPassConfig(*J.S.TM, PM));
  if (Config.hasLimitedCodeGenPipeline())
    rejectAsLlc("flags", "run-pass cannot be used with " +
                             Config.getLimitedCodeGenPipelineReason() + ".");
  Config.setDisableVerify(ToolFlags::get().NoVerify);
  PM.add(&Config);
  PM.add(MMI);
  Config.printAndVerify("");
  std::vector<std::string> Names = LlcFlags::get().passesToRun();
  for (auto [Element, Name] : enumerate(Names)) {
    if (Name == "none")
      continue;
    const PassInfo *Info = PassRegistry::getPassRegistry()->getPassInfo(Name);
    if (!Info)
      rejectAsLlc("flags", "run-pass " + Name + " is not registered.");
    if (!Info->getNormalCtor())
      rejectAsLlc("flags", "cannot create pass: " + Info->getPassName());
    Pass *P = Info->getNormalCtor()();
    std::string Banner = ("After " + P->getPassName()).str();
    Config.addMachinePrePasses();
    PM.NextRunPass = Element;
    PM.add(P);
    Config.addMachinePostPasses(Banner);
  }
  Config.setInitialized();
  PM.add(createPrintMIRPass(J.output()));
}

static void addCodeGenPasses(LlcJob &J, CodeGenPassManager &PM,
                             MachineModuleInfoWrapperPass *MMI) {
  const LlcFlags &F = LlcFlags::get();
  bool RunsSomePasses = !F.passesToRun().empty();
  // The target reports a bad option, such as one of -M, to this handler.
  static std::optional<std::string> Complaint;
  MMI->getMMI().getContext().setDiagnosticHandler(
      [](const SMDiagnostic &Diagnostic, bool, const SourceMgr &,
         std::vector<const MDNode *> &) {
        Complaint = Diagnostic.getMessage();
      });
  if (RunsSomePasses)
    addPassesToRun(J, PM, MMI);
  else if (J.S.TM->addPassesToEmitFile(PM, J.output(), J.dwoOutput(),
                                       codegen::getFileType(),
                                       ToolFlags::get().NoVerify, MMI) &&
           !Complaint)
    rejectAsLlc("flags",
                "target does not support generation of this file type");
  if (Complaint)
    rejectAsLlc("flags", *Complaint);
  compat::addMIR2VecPrinters(PM, F.PrintVocabulary, F.PrintEmbeddings);
  if (RunsSomePasses)
    PM.add(createFreeMachineFunctionPass());
}

void passlens::generateCode(LlcJob &J) {
  LlcModule &S = J.Input;
  LegacyInstrumentation Callbacks;
  auto PM = std::make_unique<CodeGenPassManager>(J, Callbacks);
  PM->add(new TargetLibraryInfoWrapperPass(*S.Library));
  compat::addRuntimeLibrary(*PM, S.TargetTriple, S.TM->Options);
  auto *Wrapper = compat::createMachineModuleInfoPass(*S.TM);
  MachineModuleInfo &MMI = Wrapper->getMMI();
  addCodeGenPasses(J, *PM, Wrapper);

  S.TM->getObjFileLowering()->Initialize(MMI.getContext(), *S.TM);
  if (S.MIR && S.MIR->parseMachineFunctions(*S.M, MMI))
    rejectWithStream("module", "the MIR does not parse");
  cl::PrintOptionValues();

  std::optional<SmallString<0>> FirstOutput;
  if (LlcFlags::get().CompileTwice) {
    PM->run(*CloneModule(*S.M));
    FirstOutput = J.Buffer;
    J.Buffer.clear();
  }
  std::unique_ptr<Tracer> Trace = J.createTracer(
      MMI, [&](Function &F) { return MMI.getMachineFunction(F); });
  if (Trace) {
    J.addObservers(*Trace, nullptr, nullptr);
    Trace->observe(std::make_unique<CodeGenProgressObserver>(*S.M));
  }
  Callbacks.run(*PM, *S.M, Trace.get());
  if (FirstOutput && *FirstOutput != J.Buffer)
    S.Context->emitError("Running the pass manager twice changed the output.");

  // The assembly printer flushes its stream when it is destroyed.
  PM.reset();
  if (TimePassesIsEnabled && (J.wantsStream() || !Trace))
    reportAndResetTimings();
  J.writeAndFinish(Trace.get());
}
