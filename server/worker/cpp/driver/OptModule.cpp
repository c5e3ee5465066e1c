// Reads and prepares a module as opt does.

#include "driver/OptModule.h"
#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "process/Channel.h"
#include "process/OutputCapture.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DebugInfo.h"

using namespace passlens;

json::Array OptModule::parseFlags(const json::Object &Fields) {
  OptFlags &F = OptFlags::get();
  F.parse(stringsField(Fields, "flags"));
  UpgradesDebugInfo = !F.NoDebugUpgrade;
  MergesDebugTypes = !F.NoTypeMap;
  // The IR parser would report a bad -data-layout on the module's first line.
  if (!Self.Crash->WantsStream)
    if (auto E = DataLayout::parse(F.Layout).takeError())
      reject("flags",
             "opt: for the --data-layout option: " + toString(std::move(E)));
  return F.legacyPassNames();
}

std::optional<std::string> OptModule::chooseLayout(StringRef WrittenTriple,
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

void OptModule::readAsTool(const std::string &Source, const std::string &Name) {
  const OptFlags &F = OptFlags::get();
  SMDiagnostic Diagnostic;
  if (F.NoDebugUpgrade && parse(Source, Name))
    reject("module", "it does not parse");
  if (!F.NoDebugUpgrade)
    M = parseAsTool(Source, Name, Diagnostic);
  if (!M) {
    Diagnostic.print("opt", errs());
    rejectWithStream("module", Diagnostic.getMessage());
  }
  strip();
  overrideTriple();
  if (!F.NoVerify && verifyModule(*M, &errs()))
    rejectAsOpt("module", (Name == "<stdin>" ? "-" : Name) +
                              ": error: input module is broken!");
  prepareTarget();
}

void OptModule::prepareToRun() {
  strip();
  prepareTarget();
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
