// Loads and verifies a module, for opt and llc alike.

#include "driver/LoadedModule.h"
#include "audit/VerifyIR.h"
#include "audit/VerifyLoopForms.h"
#include "compat/Opt.h"
#include "driver/ToolFlags.h"
#include "process/Channel.h"
#include "process/Crash.h"
#include "process/FileAccess.h"
#include "process/OutputCapture.h"
#include "process/Prefault.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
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

/// Notes the first error diagnostic, and the pass that raised it.
struct LoadedModule::ErrorRecorder : DiagnosticHandler {
  explicit ErrorRecorder(const LoadedModule &Tool) : Tool(Tool) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    if (Diagnostic.getSeverity() != DS_Error || Raiser)
      return Tool.printDiagnostic(Diagnostic);
    std::string Message;
    raw_string_ostream OS(Message);
    DiagnosticPrinterRawOStream Printer(OS);
    Diagnostic.print(Printer);
    CrashContext &Crash = *Self.Crash;
    Crash.Cause = "error_diagnostic";
    Crash.Message = Message;
    // The rest of the run matters only if the tool's own output is wanted.
    if (!Crash.WantsStream) {
      errs() << "error: " << Message << "\n";
      _exit(1);
    }
    Raiser = {Crash.Pass, Crash.Unit, Crash.Element};
    return Tool.printDiagnostic(Diagnostic);
  }

  const LoadedModule &Tool;
  static inline std::optional<std::tuple<
      decltype(CrashContext::Pass), decltype(CrashContext::Unit), unsigned>>
      Raiser;
};

void LoadedModule::exitIfErrorWasReported() const {
  if (!ErrorRecorder::Raiser)
    return;
  std::tie(Self.Crash->Pass, Self.Crash->Unit, Self.Crash->Element) =
      *ErrorRecorder::Raiser;
  _exit(1);
}

static bool holdsBitcode(StringRef Source) {
  return Source.size() >= 4 &&
         isBitcode(Source.bytes_begin(), Source.bytes_end());
}

void LoadedModule::overrideTriple() {
  if (const ToolFlags &F = ToolFlags::get(); !F.TargetTriple.empty())
    compat::setTriple(*M, Triple::normalize(F.TargetTriple));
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
  const ToolFlags &F = ToolFlags::get();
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

/// A reader can misread newer bitcode without noticing.
static void rejectNewerBitcode(StringRef Source) {
  std::string Producer =
      expectedToOptional(getBitcodeProducerString({Source, ""})).value_or("");
  StringRef Version = Producer;
  if (unsigned Major; Version.consume_front("LLVM") &&
                      !StringRef(Version).consumeInteger(10, Major) &&
                      Major > LLVM_VERSION_MAJOR)
    reject("module", "it is bitcode of LLVM " + Version +
                         ", which the older LLVM " LLVM_VERSION_STRING
                         " cannot read: choose LLVM " +
                         Twine(Major) + " or a later one");
}

void LoadedModule::load(const json::Object &Fields, std::string Source) {
  limitMemory(Fields.getInteger("memory_mib").value_or(0));
  prepareHeap(Source.size());
  if (boolField(Fields, "in_background"))
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
  // If this fails, a flag that needs the directory reports its own error.
  if (std::optional<StringRef> Directory = Fields.getString("directory"))
    std::ignore = chdir(Directory->str().c_str());
  restrictReading(Fields);
  chooseStream(stringField(Fields, "output"));
  const ToolFlags &F = ToolFlags::get();
  // Response files that include each other can take very long to expand.
  setTimeout(MillisToReadFlags);
  json::Array Passes = parseFlags(Fields);
  setTimeout(0);

  Context = std::make_unique<LLVMContext>();
  Context->setDiagnosticHandler(std::make_unique<ErrorRecorder>(*this));
  Context->setDiscardValueNames(F.DiscardNames);
  if (MergesDebugTypes)
    Context->enableDebugTypeODRUniquing();
  CloseRemarksFile = streamRemarks(*Context);

  json::Object Loaded{{"verifies", !F.NoVerify},
                      {"legacy_passes", std::move(Passes)}};
  std::string Name = stringField(Fields, "name");
  if (boolField(Fields, "refuses_newer_bitcode"))
    rejectNewerBitcode(Source);
  auto SetIdentifier = [&] {
    if (std::optional<StringRef> Identifier = Fields.getString("identifier"))
      M->setModuleIdentifier(*Identifier);
  };
  if (Self.Crash->WantsStream) {
    readAsTool(Source, Name);
    SetIdentifier();
    return send("loaded", std::move(Loaded));
  }
  if (read(std::move(Source), Name, boolField(Fields, "lcssa"), Loaded)) {
    SetIdentifier();
    prepareToRun();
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

bool LoadedModule::read(std::string Source, const std::string &Name,
                        bool FindLcssa, json::Object &Loaded) {
  bool UpgradeDebug = !holdsBitcode(Source) && UpgradesDebugInfo;
  std::optional<json::Object> Error = parse(Source, Name);
  std::string().swap(Source);
  if (!Error)
    return verify(Loaded, FindLcssa, UpgradeDebug);
  Loaded["parse_error"] = std::move(*Error);
  return false;
}

std::unique_ptr<Module> LoadedModule::parseAsTool(const std::string &Source,
                                                  const std::string &Name,
                                                  SMDiagnostic &Diagnostic) {
  auto Layout = [this](auto... Written) { return chooseLayout(Written...); };
  return parseIR(MemoryBufferRef(Source, Name), Diagnostic, *Context,
                 ParserCallbacks(Layout));
}

std::optional<json::Object> LoadedModule::parse(const std::string &Source,
                                                const std::string &Name) {
  MemoryBufferRef Buffer(Source, Name);
  auto Layout = [this](auto... Written) { return chooseLayout(Written...); };
  if (holdsBitcode(Source)) {
    auto Read = parseBitcodeFile(Buffer, *Context, ParserCallbacks(Layout));
    if (!Read)
      return json::Object{{"message", text(toString(Read.takeError()))}};
    M = std::move(*Read);
    return std::nullopt;
  }

  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Buffer), SMLoc());
  SMDiagnostic Diagnostic;
  M = std::make_unique<Module>(Name, *Context);
  // The tools skip a ThinLTO summary, but it is parsed here as llvm-as parses
  // it.
  ModuleSummaryIndex Summary(/*HaveGVs=*/true);
  // Upgrading debug info aborts on an invalid module, so verify() does it.
  if (!LLParser(Source, Sources, Diagnostic, M.get(), &Summary, *Context,
                &Written)
           .Run(/*UpgradeDebugInfo=*/false, Layout))
    return std::nullopt;
  json::Object Error{{"message", text(Diagnostic.getMessage())}};
  const char *At = Diagnostic.getLoc().getPointer();
  if (At >= Source.data() && At <= Source.data() + Source.size())
    Error["offset"] = At - Source.data();
  return Error;
}

bool LoadedModule::verify(json::Object &Loaded, bool FindLcssa,
                          bool UpgradeDebug) {
  const ToolFlags &F = ToolFlags::get();
  overrideTriple();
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
    if (MergesDebugTypes)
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
