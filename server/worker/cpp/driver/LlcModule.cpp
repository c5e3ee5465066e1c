// Reads and prepares IR or MIR as llc does.

#include "driver/LlcModule.h"
#include "audit/VerifyMachineCode.h"
#include "compat/Llc.h"
#include "compat/Opt.h"
#include "driver/LlcFlags.h"
#include "process/Channel.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/MC/MCTargetOptionsCommandFlags.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/TargetParser/Host.h"

using namespace passlens;

json::Array LlcModule::parseFlags(const json::Object &Fields) {
  LlcFlags &F = LlcFlags::get();
  F.parse(stringsField(Fields, "flags"));
  IsMIR = boolField(Fields, "is_mir");
  if (IsMIR && !compat::HasMIRParser)
    reject("target",
           "this LLVM was built without the MIR parser, which comes with llc");
  OutputName = Fields.getString("output_name").value_or("-");
  return {};
}

bool LlcModule::printDiagnostic(const DiagnosticInfo &Diagnostic) const {
  if (const auto *InSource = dyn_cast<DiagnosticInfoSrcMgr>(&Diagnostic)) {
    InSource->getSMDiag().print(nullptr, errs());
    if (InSource->isInlineAsmDiag() && InSource->getLocCookie())
      errs() << "note: !srcloc = " << InSource->getLocCookie() << "\n";
    return true;
  }
  const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic);
  if (Remark && !Remark->isEnabled())
    return true;
  DiagnosticPrinterRawOStream Printer(errs());
  errs() << LLVMContext::getDiagnosticMessagePrefix(Diagnostic.getSeverity())
         << ": ";
  Diagnostic.print(Printer);
  errs() << "\n";
  return true;
}

/// llc creates the target machine here, and always takes its data layout.
std::optional<std::string> LlcModule::chooseLayout(StringRef WrittenTriple,
                                                   StringRef) {
  const std::string &Asked = ToolFlags::get().TargetTriple;
  std::string Text =
      Asked.empty() ? WrittenTriple.str() : Triple::normalize(Asked);
  TargetTriple = Triple(Text.empty() ? sys::getDefaultTargetTriple() : Text);
  std::string Why;
  const Target *Found =
      TargetRegistry::lookupTarget(codegen::getMArch(), TargetTriple, Why);
  if (!Found)
    rejectAsLlc("target", Why);
  const LlcFlags &F = LlcFlags::get();
  Options = F.targetOptions(TargetTriple);
  auto Create = [&] {
    TM = compat::createTargetMachine(*Found, TargetTriple, Options, F.level());
  };
  // A target refuses flags, such as a code model, with a fatal error.
  if (Self.Crash->WantsStream)
    Create();
  else if (std::optional<std::string> Refusal = catchCrash(Create))
    reject("flags", *Refusal);
  if (!TM)
    rejectAsLlc("target", "could not allocate target machine");
  if (F.ProfileAction != PGOOptions::NoAction) {
    PGOOptions Profile = compat::emptyProfileOptions();
    Profile.Action = F.ProfileAction;
    TM->setPGOOption(Profile);
  }
  return TM->createDataLayout().getStringRepresentation();
}

bool LlcModule::parseIRInMIR(const std::string &Source,
                             const std::string &Name) {
  MIR.emplace(Source, Name, *Context, [](Function &F) {
    compat::setFunctionAttributes(F, codegen::getCPUStr(),
                                  codegen::getFeaturesStr());
  });
  M = MIR->parseIRModule(
      [this](auto... Written) { return chooseLayout(Written...); });
  return M != nullptr;
}

void LlcModule::readAsTool(const std::string &Source, const std::string &Name) {
  SMDiagnostic Diagnostic;
  if (IsMIR)
    parseIRInMIR(Source, Name);
  else
    M = parseAsTool(Source, Name, Diagnostic);
  if (!M) {
    Diagnostic.print("llc", errs() << "llc: error: ");
    rejectWithStream("module", Diagnostic.getMessage());
  }
  overrideTriple();
  if (!ToolFlags::get().NoVerify && verifyModule(*M, &errs()))
    rejectAsLlc("module", "'" + Name + "': input module cannot be verified");
  prepareToRun();
}

/// Runs a step of the MIR parser, and returns the protocol's ParseError for its
/// first error or its crash. Parse returns whether it succeeded.
static std::optional<json::Object>
firstMIRError(LLVMContext &Context, StringRef Source,
              function_ref<bool()> Parse,
              function_ref<void()> ReadPrinted = {}) {
  struct Catcher : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
      const auto *Own = dyn_cast<DiagnosticInfoMIRParser>(&Diagnostic);
      if (Own && Own->getSeverity() == DS_Error && !First)
        First = Own->getDiagnostic();
      return true;
    }
    std::optional<SMDiagnostic> First;
  };
  std::unique_ptr<DiagnosticHandler> Usual = Context.getDiagnosticHandler();
  auto Owned = std::make_unique<Catcher>();
  Catcher &Caught = *Owned;
  Context.setDiagnosticHandler(std::move(Owned));
  bool Succeeded = false;
  std::optional<std::string> Crash =
      catchCrash([&] { Succeeded = Parse(); }, ReadPrinted);
  std::optional<SMDiagnostic> First = Caught.First;
  Context.setDiagnosticHandler(std::move(Usual));
  if (!First && Succeeded)
    return std::nullopt;
  if (!First)
    return json::Object{
        {"message", text("LLVM fails as it reads this MIR: " +
                         Crash.value_or("it gives no reason"))}};
  json::Object Error{{"message", text(First->getMessage())}};
  if (First->getLineNo() > 0) {
    StringRef Rest = Source;
    for (int Line = 1; Line < First->getLineNo(); ++Line)
      Rest = Rest.split('\n').second;
    Error["offset"] = std::min(Source.size() - Rest.size() +
                                   std::max(First->getColumnNo(), 0),
                               Source.size());
  }
  return Error;
}

bool LlcModule::read(std::string Source, const std::string &Name,
                     bool FindLcssa, json::Object &Loaded) {
  if (!IsMIR)
    return LoadedModule::read(std::move(Source), Name, FindLcssa, Loaded);
  if (auto Error = firstMIRError(*Context, Source,
                                 [&] { return parseIRInMIR(Source, Name); })) {
    Loaded["parse_error"] = std::move(*Error);
    return false;
  }
  if (!verify(Loaded, /*FindLcssa=*/false, /*UpgradeDebug=*/false))
    return false;

  // The job reads the machine functions later, so a copy is checked now.
  size_t Before = errorsSoFar();
  auto &Copy = *new LlcModule;
  Copy.Context = std::make_unique<LLVMContext>();
  firstMIRError(*Copy.Context, Source,
                [&] { return Copy.parseIRInMIR(Source, Name); });
  bool IsValid = Copy.M && Copy.checkMachineFunctions(Source, Loaded);
  dropErrorsAfter(Before);
  return IsValid;
}

/// Returns the function on which the parser crashed. It is the latest one,
/// unless the crash came before the parser had created it.
static const Function *unfinishedFunction(Module &M, MachineModuleInfo &MMI) {
  MachineFunction *Latest = nullptr;
  for (Function &F : M)
    if (MachineFunction *MF = MMI.getMachineFunction(F))
      if (!Latest || MF->getFunctionNumber() > Latest->getFunctionNumber())
        Latest = MF;
  if (Latest && (Latest->empty() || runMachineVerifier(*Latest, nullptr) != ""))
    return &Latest->getFunction();
  return nullptr;
}

bool LlcModule::checkMachineFunctions(const std::string &Source,
                                      json::Object &Loaded) {
  overrideTriple();
  prepareToRun();
  MachineModuleInfo &MMI = compat::createMachineModuleInfoPass(*TM)->getMMI();
  TM->getObjFileLowering()->Initialize(MMI.getContext(), *TM);

  // The parser runs the machine verifier, whose errors end in a fatal error or
  // in a crash.
  std::string Errors;
  bool HasCrashed = false;
  size_t Before = errorsSoFar();
  std::optional<json::Object> Error = firstMIRError(
      *Context, Source, [&] { return !MIR->parseMachineFunctions(*M, MMI); },
      [&] {
        HasCrashed = true;
        Errors = machineErrorsSince(Before);
      });

  Function *F = M->getFunction(functionOfMachineErrors(Errors));
  if (const MachineFunction *MF = F ? MMI.getMachineFunction(*F) : nullptr) {
    ProblemSerializer Describe(*M, nullptr);
    for (const Problem &P : explainMachineErrors(Errors, *MF, nullptr))
      Loaded.getArray("problems")->push_back(Describe.problem(P));
    Loaded["verifies"] = true;
  } else if (Error) {
    if (const Function *In = HasCrashed ? unfinishedFunction(*M, MMI) : nullptr)
      (*Error)["message"] = text((*Error->getString("message") +
                                  " in function '" + In->getName() + "'")
                                     .str());
    Loaded["parse_error"] = std::move(*Error);
  }
  return !Error;
}

void LlcModule::prepareToRun() {
  if (std::optional<CodeModel::Model> Written = M->getCodeModel();
      Written && !codegen::getExplicitCodeModel())
    TM->setCodeModel(*Written);
  if (std::optional<uint64_t> Size = codegen::getExplicitLargeDataThreshold())
    TM->setLargeDataThreshold(*Size);
  if (codegen::getFloatABIForCalls() != FloatABI::Default)
    TM->Options.FloatABIType = codegen::getFloatABIForCalls();
  TM->Options.ObjectFilenameForDebug = OutputName;
  compat::allowAnyArgumentABI(TM->Options);

  Library = compat::libraryInfo(Triple(M->getTargetTriple()), TM->Options);
  if (ToolFlags::get().NoLibCalls)
    Library->disableAllFunctions();
  compat::setFunctionAttributes(*M, codegen::getCPUStr(),
                                codegen::getFeaturesStr());
  if (mc::getExplicitRelaxAll() &&
      codegen::getFileType() != CodeGenFileType::ObjectFile)
    errs() << "llc: warning: : warning: ignoring -mc-relax-all because "
              "filetype != obj";
}
