// Loads, verifies and prepares a module as opt does.

#include "driver/OptModule.h"
#include "audit/VerifyIR.h"
#include "audit/VerifyLoopForms.h"
#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "process/Channel.h"
#include "process/Crash.h"
#include "process/FileAccess.h"
#include "process/OutputCapture.h"
#include "process/Prefault.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/ToolOutputFile.h"
#include <sys/resource.h>
#include <unistd.h>

using namespace passlens;

static constexpr size_t MaxProblemsAsWritten = 500;
static constexpr uint64_t MillisToReadFlags = 10000;

namespace {
/// Notes the first error diagnostic, and the pass that raised it.
struct ErrorRecorder : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    if (Diagnostic.getSeverity() != DS_Error || Raiser)
      return false;
    std::string Message;
    raw_string_ostream OS(Message);
    DiagnosticPrinterRawOStream Printer(OS);
    Diagnostic.print(Printer);
    CrashContext &Crash = *Self.Crash;
    Crash.Cause = "error_diagnostic";
    Crash.Message = Message;
    // The rest of the run matters only if opt's own output is wanted.
    if (!Crash.WantsStream) {
      errs() << "error: " << Message << "\n";
      _exit(1);
    }
    Raiser = {Crash.Pass, Crash.Unit, Crash.Element};
    return false;
  }

  static inline std::optional<std::tuple<
      decltype(CrashContext::Pass), decltype(CrashContext::Unit), unsigned>>
      Raiser;
};
} // namespace

void OptModule::exitIfErrorWasReported() const {
  if (!ErrorRecorder::Raiser)
    return;
  std::tie(Self.Crash->Pass, Self.Crash->Unit, Self.Crash->Element) =
      *ErrorRecorder::Raiser;
  _exit(1);
}

static std::optional<std::string> chooseLayout(StringRef WrittenTriple,
                                               StringRef WrittenLayout) {
  const OptFlags &F = OptFlags::get();
  if (!F.Layout.empty())
    return F.Layout.getValue();
  std::string Target = F.TargetTriple.empty()
                           ? WrittenTriple.str()
                           : Triple::normalize(F.TargetTriple);
  if (!WrittenLayout.empty() || Target.empty())
    return std::nullopt;
  Expected<std::string> Layout = compat::inferLayout(Target, F.codeGenLevel());
  if (Layout)
    return *Layout;
  errs() << "opt: warning: failed to infer data layout: "
         << toString(Layout.takeError()) << "\n";
  return std::nullopt;
}

static bool holdsBitcode(StringRef Source) {
  return Source.size() >= 4 &&
         isBitcode(Source.bytes_begin(), Source.bytes_end());
}

static void overrideTriple(Module &M) {
  if (const OptFlags &F = OptFlags::get(); !F.TargetTriple.empty())
    compat::setTriple(M, Triple::normalize(F.TargetTriple));
}

/// Returns whether named metadata outside `llvm.*` refers to debug info.
static bool pinsDebugInfo(const Module &M) {
  return any_of(M.named_metadata(), [](const NamedMDNode &Named) {
    return !Named.getName().starts_with("llvm.") &&
           any_of(Named.operands(), IsaPred<DINode>);
  });
}

/// Returns the function that completes and closes the file.
static std::function<void()> streamRemarks(LLVMContext &Context) {
  const OptFlags &F = OptFlags::get();
  auto File = setupLLVMOptimizationRemarks(
      Context, F.RemarksFile, F.RemarksFilter, F.RemarksFormat,
      F.RemarksHotness, F.RemarksThreshold);
  if (!File) {
    std::string Why = toString(File.takeError());
    errs() << Why << "\n";
    rejectWithStream("flags", Why);
  }
  return [Open = new auto(std::move(*File))] {
    if (*Open)
      (*Open)->keep();
    delete Open;
  };
}

void OptModule::load(const json::Object &Fields, std::string Source) {
  if (Context)
    reject("request", "this process has loaded a module already");
  limitMemory(Fields.getInteger("memory_mib").value_or(0));
  prepareHeap(Source.size());
  if (boolField(Fields, "in_background"))
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
  // If this fails, a flag that needs the directory reports its own error.
  if (std::optional<StringRef> Directory = Fields.getString("directory"))
    std::ignore = chdir(Directory->str().c_str());
  restrictReading(Fields);
  chooseStream(stringField(Fields, "output"));
  OptFlags &F = OptFlags::get();
  // Response files that include each other can take very long to expand.
  setTimeout(MillisToReadFlags);
  F.parse(stringsField(Fields, "flags"));
  setTimeout(0);

  Context = std::make_unique<LLVMContext>();
  Context->setDiagnosticHandler(std::make_unique<ErrorRecorder>());
  Context->setDiscardValueNames(F.DiscardNames);
  if (!F.NoTypeMap)
    Context->enableDebugTypeODRUniquing();
  CloseRemarksFile = streamRemarks(*Context);

  json::Object Loaded{{"verifies", !F.NoVerify},
                      {"legacy_passes", F.legacyPassNames()}};
  if (Self.Crash->WantsStream) {
    readAsOpt(Source, stringField(Fields, "name"));
    return send("loaded", std::move(Loaded));
  }
  // The IR parser would report a bad -data-layout on the module's first line.
  if (auto E = DataLayout::parse(F.Layout).takeError())
    reject("flags",
           "opt: for the --data-layout option: " + toString(std::move(E)));
  bool UpgradeDebug = !holdsBitcode(Source) && !F.NoDebugUpgrade;
  std::optional<json::Object> Error =
      parse(Source, stringField(Fields, "name"));
  std::string().swap(Source);
  if (Error)
    Loaded["parse_error"] = std::move(*Error);
  if (!Error && verify(Loaded, boolField(Fields, "lcssa"), UpgradeDebug)) {
    strip();
    prepareTarget();
    Loaded["triple"] = text(Triple(M->getTargetTriple()).str());
    Loaded["instructions"] = M->getInstructionCount();
  } else {
    BuryPointer(std::move(M));
  }
  Printed = takePrinted();
  Loaded["printed"] = text(Printed);
  Loaded["refused"] = takeRefusals();
  send("loaded", std::move(Loaded));
}

void OptModule::readAsOpt(const std::string &Source, const std::string &Name) {
  const OptFlags &F = OptFlags::get();
  MemoryBufferRef Buffer(Source, Name);
  SMDiagnostic Diagnostic;
  if (F.NoDebugUpgrade && parse(Source, Name))
    reject("module", "it does not parse");
  if (!F.NoDebugUpgrade)
    M = parseIR(Buffer, Diagnostic, *Context, ParserCallbacks(chooseLayout));
  if (!M) {
    Diagnostic.print("opt", errs());
    rejectWithStream("module", Diagnostic.getMessage());
  }
  strip();
  overrideTriple(*M);
  if (!F.NoVerify && verifyModule(*M, &errs()))
    rejectAsOpt("module", (Name == "<stdin>" ? "-" : Name) +
                              ": error: input module is broken!");
  prepareTarget();
}

std::optional<json::Object> OptModule::parse(const std::string &Source,
                                             const std::string &Name) {
  MemoryBufferRef Buffer(Source, Name);
  if (holdsBitcode(Source)) {
    auto Read =
        parseBitcodeFile(Buffer, *Context, ParserCallbacks(chooseLayout));
    if (!Read)
      return json::Object{{"message", text(toString(Read.takeError()))}};
    M = std::move(*Read);
    return std::nullopt;
  }

  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Buffer), SMLoc());
  SMDiagnostic Diagnostic;
  M = std::make_unique<Module>(Name, *Context);
  // opt skips a ThinLTO summary, but it is parsed here as llvm-as parses it.
  ModuleSummaryIndex Summary(/*HaveGVs=*/true);
  // Upgrading debug info aborts on an invalid module, so verify() does it.
  if (!LLParser(Source, Sources, Diagnostic, M.get(), &Summary, *Context,
                &Written)
           .Run(/*UpgradeDebugInfo=*/false, chooseLayout))
    return std::nullopt;
  json::Object Error{{"message", text(Diagnostic.getMessage())}};
  const char *At = Diagnostic.getLoc().getPointer();
  if (At >= Source.data() && At <= Source.data() + Source.size())
    Error["offset"] = At - Source.data();
  return Error;
}

bool OptModule::verify(json::Object &Loaded, bool FindLcssa,
                       bool UpgradeDebug) {
  const OptFlags &F = OptFlags::get();
  overrideTriple(*M);
  ProblemSerializer Describe(*M, nullptr);
  Describe.Written = std::exchange(Written.MetadataNodes, {});
  json::Array Problems;
  size_t Found = 0;
  auto Add = [&](const Problem &P) {
    if (++Found <= MaxProblemsAsWritten)
      Problems.push_back(Describe.problem(P));
  };

  bool BrokenDebugInfo = false;
  bool Broken = verifyModule(*M, nullptr, &BrokenDebugInfo);
  bool CurrentDebugInfo = !Broken && getDebugMetadataVersionFromModule(*M) ==
                                         DEBUG_METADATA_VERSION;
  if (Broken || BrokenDebugInfo) {
    // Errors in debug info could not be told apart from the other errors, and
    // LLVM drops debug info of another version without verifying it.
    if (Broken && BrokenDebugInfo && UpgradeDebug && !F.NoVerify)
      runSafely([&] { StripDebugInfo(*M); });
    for (Problem &P : explainInvalid(*M)) {
      if (!Broken)
        P.Kind = UpgradeDebug ? "debug_info" : "verifier";
      if (Broken || CurrentDebugInfo || !UpgradeDebug)
        Add(P);
    }
    Broken |= !UpgradeDebug;
  }
  if (UpgradeDebug && (!Broken || F.NoVerify) &&
      (BrokenDebugInfo || !CurrentDebugInfo))
    UpgradeDebugInfo(*M);

  // Dropping debug info leaves the nodes that other metadata refers to, and
  // errors in those make the module invalid.
  if (UpgradeDebug && !Broken && (BrokenDebugInfo || pinsDebugInfo(*M))) {
    Broken = verifyModule(*M);
    // With ODR type uniquing, which opt has and llvm-as lacks, the verifier
    // does not check that each compile unit is listed.
    Context->disableDebugTypeODRUniquing();
    if (Broken || verifyModule(*M)) {
      Problems.clear();
      Describe.forgetPrintedNumbers();
      Found = 0;
      for_each(explainInvalid(*M), Add);
      Loaded["verifies"] = Broken && !F.NoVerify;
    }
    if (!F.NoTypeMap)
      Context->enableDebugTypeODRUniquing();
  }

  SaveAndRestore Quiet(DebugFlag, false);
  if (FindLcssa)
    for (Function &Fn : *M)
      if (!Fn.isDeclaration() && (!Broken || !verifyFunction(Fn)))
        for_each(findLcssaViolations(Fn), Add);
  Loaded["problems"] = std::move(Problems);
  Loaded["omitted"] = Found - std::min(Found, MaxProblemsAsWritten);
  return !Broken || F.NoVerify;
}

void OptModule::strip() {
  const OptFlags &F = OptFlags::get();
  if (F.StripDebug)
    StripDebugInfo(*M);
  if (F.StripNamedMetadata)
    for (NamedMDNode &Node : make_early_inc_range(M->named_metadata()))
      M->eraseNamedMetadata(&Node);
}

void OptModule::prepareTarget() {
  const OptFlags &F = OptFlags::get();
  compat::updateVisibility(*M);

  Triple Target(M->getTargetTriple());
  std::string CPU, Features;
  if (Target.getArch() != Triple::UnknownArch) {
    CPU = codegen::getCPUStr();
    Features = codegen::getFeaturesStr();
    if (Error E =
            compat::createTargetMachine(Target, F.codeGenLevel()).moveInto(TM))
      errs() << "opt: WARNING: failed to create target machine for '"
             << Target.str() << "': " << toString(std::move(E)) << "\n";
  } else if (!is_contained({"", "unknown"}, Target.getArchName())) {
    rejectAsOpt("target", "unrecognized architecture '" + Target.getArchName() +
                              "' provided.");
  }
  Options =
      TM ? TM->Options : codegen::InitTargetOptionsFromCodeGenFlags(Target);
  compat::setFunctionAttributes(*M, CPU, Features);
  if (F.ThinLTO) {
    M->addModuleFlag(Module::Error, "EnableSplitLTOUnit", F.SplitLTOUnit);
    if (F.UnifiedLTO)
      M->addModuleFlag(Module::Error, "UnifiedLTO", 1);
  }

  Library = compat::libraryInfo(Target, Options);
  if (F.NoLibCalls)
    return Library->disableAllFunctions();
  auto Builtin = [&](StringRef Name, StringRef Verb) {
    LibFunc Id;
    if (!Library->getLibFunc(Name, Id))
      rejectAsOpt("flags",
                  "cannot " + Verb + " nonexistent builtin function " + Name);
    return Id;
  };
  for (const std::string &Name : F.DisabledBuiltins)
    Library->setUnavailable(Builtin(Name, "disable"));
  for (const std::string &Name : F.EnabledBuiltins)
    Library->setAvailable(Builtin(Name, "enable"));
}
