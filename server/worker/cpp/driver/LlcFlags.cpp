// Parses and interprets llc's flags.

#include "driver/LlcFlags.h"
#include "compat/Llc.h"
#include "driver/OptFlags.h"
#include "process/Channel.h"
#include "process/OutputCapture.h"
#include "llvm/CodeGen/CommandFlags.h"

using namespace passlens;

LlcFlags &LlcFlags::get() {
  static LlcFlags &Instance = (OptFlags::get().unregister(), *new LlcFlags);
  return Instance;
}

LlcFlags::LlcFlags() {
  ToolFlags &Shared = ToolFlags::get();
  for (cl::Option *Flag : std::initializer_list<cl::Option *>{
           &PrintVocabulary, &PrintEmbeddings, &ProfileAction, &Variant,
           std::addressof(PrinterOptions), &Shared.VerifyEach,
           std::addressof(Shared.Plugins)})
    if (!compat::llcHasFlag(Flag->ArgStr))
      Flag->removeArgument();
  compat::initializeLlcPasses(*PassRegistry::getPassRegistry());
}

static bool isBinutilsVersion(StringRef Text) {
  auto [Major, Minor] = Text.split('.');
  unsigned Number;
  return Text.empty() || Text == "none" ||
         (!Major.getAsInteger(10, Number) && Number &&
          (Major == Text || !Minor.getAsInteger(10, Number)));
}

void LlcFlags::parse(ArrayRef<std::string> Arguments) {
  ToolFlags::get().parse("llc", Arguments);
  if (!is_contained({"", "ir", "mir"}, StringRef(Language)))
    rejectAsLlc("flags", "input language must be '', 'IR' or 'MIR'");
  if (!CodeGenOpt::parseLevel(Level))
    rejectAsLlc("flags", "invalid optimization level.");
  if (!isBinutilsVersion(Binutils))
    rejectAsLlc("flags",
                "invalid -binutils-version, accepting 'none' or major.minor");
}

std::vector<std::string> LlcFlags::passesToRun() const {
  std::vector<std::string> Names;
  for (StringRef List : RunPasses)
    for (StringRef Name : split(List, ','))
      if (!Name.empty())
        Names.push_back(Name.str());
  return Names;
}

std::vector<std::string> LlcFlags::namedPasses() const {
  std::vector<std::string> Names = passesToRun();
  for (StringRef Name :
       {"start-before", "start-after", "stop-before", "stop-after"}) {
    // A comma is followed by the number of the pass's instance.
    StringRef Value = *static_cast<Text *>(cl::getRegisteredOptions()[Name]);
    if (!Value.empty())
      Names.push_back(Value.split(',').first.str());
  }
  return Names;
}

TargetOptions LlcFlags::targetOptions(const Triple &T) const {
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(T);
  if (Options.XCOFFReadOnlyPointers && (!T.isOSAIX() || !Options.DataSections))
    rejectAsLlc("flags", Twine("'<stdin>': -mxcoff-roptr option ") +
                             (T.isOSAIX() ? "must be used with -data-sections"
                                          : "is only supported on AIX"));
  // LLVM has printed why it cannot read the list. llc would go on and crash.
  if (Options.BBSections == BasicBlockSection::List &&
      !Options.BBSectionsFuncListBuf && !Self.Crash->WantsStream)
    reject("flags", takePrinted());
  if (compat::ignoresFPContract(T))
    errs() << "llc: warning: X86 backend ignores --fp-contract setting; use IR "
              "fast-math flags instead.";
  Options.BinutilsVersion = TargetMachine::parseBinutilsVersion(Binutils);
  MCTargetOptions &MC = Options.MCOptions;
  MC.ShowMCEncoding = ShowEncoding;
  MC.AsmVerbose = Verbose;
  MC.PreserveAsmComments = KeepComments;
  MC.IASSearchPaths.assign(IncludeFolders.begin(), IncludeFolders.end());
  MC.SplitDwarfFile = DwoName;
  MC.MCUseDwarfDirectory = !DwarfDirectory.getNumOccurrences()
                               ? MCTargetOptions::DefaultDwarfDirectory
                           : DwarfDirectory
                               ? MCTargetOptions::EnableDwarfDirectory
                               : MCTargetOptions::DisableDwarfDirectory;
  compat::setPrinterOptions(MC,
                            Variant.getNumOccurrences()
                                ? std::optional(Variant.getValue())
                                : std::nullopt,
                            PrinterOptions);
  return Options;
}

void passlens::rejectAsLlc(StringRef What, const Twine &Message) {
  errs() << "llc: error: " << Message << "\n";
  rejectWithStream(What, Message);
}
