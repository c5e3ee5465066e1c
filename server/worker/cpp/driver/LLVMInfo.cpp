// Lists LLVM's passes and flags, and parses pipelines without running them.

#include "driver/LLVMInfo.h"
#include "compat/Instrumentation.h"
#include "compat/Intrinsics.h"
#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "driver/OptPassEnv.h"
#include "passes/PluginLoader.h"
#include "passes/PluginRegistry.h"
#include "passes/PollyPasses.h"
#include "process/Channel.h"
#include "process/Crash.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"

using namespace passlens;

/// Parses a heading of -print-passes, such as "Loop passes with params:".
static StringRef levelOfHeading(StringRef Heading) {
  return StringSwitch<StringRef>(Heading.split(' ').first)
      .Case("Module", "module")
      .Case("CGSCC", "cgscc")
      .Case("Function", "function")
      .Case("LoopNest", "loop_nest")
      .Case("Loop", "loop")
      .Default("machine_function");
}

/// Splits `name<a;b=<c>>` into `name` and `a;b=<c>`.
static std::pair<StringRef, StringRef> splitParameters(StringRef Entry) {
  int Depth = 0;
  for (size_t I = Entry.size(); I-- > 0;) {
    Depth += (Entry[I] == '>') - (Entry[I] == '<');
    if (Depth == 0 && Entry[I] == '<')
      return {Entry.take_front(I), Entry.slice(I + 1, Entry.size() - 1)};
  }
  return {Entry, ""};
}

/// The long lists are streamed, since each json::Object takes four kilobytes.
static void writeFlags(json::OStream &J, bool OfOpt) {
  struct Flag {
    StringRef Help;
    cl::ValueExpected Value;
    bool IsLegacyPass;
  };
  auto &Legacy = OptFlags::get().LegacyPasses;
  std::map<StringRef, Flag> ByName;
  for (auto &Entry : cl::getRegisteredOptions()) {
    cl::Option &Option = *Entry.second;
    if (&Option == std::addressof(Legacy))
      continue;
    // An enumeration may offer each of its values as a flag.
    SmallVector<StringRef> Names;
    if (Option.hasArgStr())
      Names.push_back(Option.ArgStr);
    else
      Option.getExtraOptionNames(Names);
    for (StringRef Name : Names)
      ByName[Name] = {Option.HelpStr, Option.getValueExpectedFlag(), false};
  }
  const PassNameParser &Passes = Legacy.getParser();
  for (unsigned I = 0; OfOpt && I < Passes.getNumOptions(); ++I)
    ByName[Passes.getOption(I)] = {Passes.getDescription(I),
                                   cl::ValueDisallowed, true};
  for (const auto &Entry : ByName)
    J.object([&] {
      const Flag &Each = Entry.second;
      J.attribute("name", text(Entry.first));
      J.attribute("help", text(Each.Help));
      J.attribute("legacy_pass", Each.IsLegacyPass);
      J.attribute("value", Each.Value == cl::ValueRequired   ? "required"
                           : Each.Value == cl::ValueOptional ? "optional"
                                                             : "none");
    });
}

/// Lists the legacy passes that llc's flags can name.
static void writeCodeGenPasses(json::OStream &J) {
  struct Lister : PassRegistrationListener {
    void passEnumerate(const PassInfo *Info) override {
      if (!Info->getPassArgument().empty())
        ByName[Info->getPassArgument()] = Info->getPassName();
    }
    std::map<StringRef, StringRef> ByName;
  } All;
  All.enumeratePasses();
  for (const auto &Entry : All.ByName)
    J.object([&] {
      J.attribute("name", text(Entry.first));
      J.attribute("description", text(Entry.second));
    });
}

static void listPlugins(json::Array &Passes, json::Array &Analyses) {
  for (const PluginPass &Pass : PluginRegistry::get().Passes)
    Passes.push_back(json::Object{{"name", Pass.Name},
                                  {"level", spell(Pass.Level)},
                                  {"parameters", Pass.Parameters},
                                  {"class", text(Pass.Class)},
                                  {"plugin", text(Pass.Plugin)}});
  for (const PluginAnalysis &Analysis : PluginRegistry::get().Analyses)
    if (Analysis.CanBeRequired)
      Analyses.push_back(json::Object{{"name", Analysis.Name},
                                      {"level", spell(Analysis.Level)},
                                      {"alias_analysis", false},
                                      {"class", text(Analysis.Class)},
                                      {"plugin", text(Analysis.Plugin)}});
}

void passlens::sendLLVMInfo(LoadedModule &S) {
  OptPassEnv Builder(S);
  json::Array Classes;
  std::multimap<StringRef, StringRef> ClassesOfName;
  for (auto [Class, Name] : compat::passNames(Builder.PIC)) {
    Classes.push_back(json::Array{text(Class), text(Name)});
    ClassesOfName.emplace(Name, Class);
  }
  // A name such as `print` or `verify` has several classes, so none is given.
  auto ClassOf = [&](StringRef Name) -> json::Value {
    if (ClassesOfName.count(Name) != 1)
      return nullptr;
    return text(ClassesOfName.find(Name)->second);
  };

  std::string Listing;
  raw_string_ostream OS(Listing);
  Builder.PB.printPassNames(OS);
  json::Array Passes, Analyses;
  Passes.reserve(count(Listing, '\n'));
  StringRef Heading;
  for (StringRef Line : split(Listing, '\n')) {
    if (!Line.consume_front("  ")) {
      Heading = Line;
      continue;
    }
    StringRef Level = levelOfHeading(Heading);
    if (Heading.contains("alias analyses")) {
      for (json::Value &Known : Analyses)
        if (Known.getAsObject()->getString("name") == Line)
          (*Known.getAsObject())["alias_analysis"] = true;
    } else if (Heading.contains("analyses")) {
      Analyses.push_back(json::Object{{"name", text(Line)},
                                      {"level", Level},
                                      {"alias_analysis", false},
                                      {"class", ClassOf(Line)}});
    } else {
      auto [Name, List] = Heading.contains("with params")
                              ? splitParameters(Line)
                              : std::pair(Line, StringRef());
      json::Array Parameters;
      for (StringRef Parameter : split(List, ';'))
        if (!Parameter.empty())
          Parameters.push_back(text(Parameter));
      Passes.push_back(json::Object{{"name", text(Name)},
                                    {"level", Level},
                                    {"parameters", std::move(Parameters)},
                                    {"class", ClassOf(Name)}});
    }
  }

  // Older LLVMs do not list their default pipelines.
  if (!StringRef(Listing).contains("\n  default<"))
    for (StringRef Name :
         {"default", "thinlto-pre-link", "thinlto", "lto-pre-link", "lto"})
      Passes.push_back(json::Object{
          {"name", Name},
          {"level", "module"},
          {"parameters", json::Array{"O0", "O1", "O2", "O3", "Os", "Oz"}}});
  listPolly(Builder.PB, Passes, Analyses);
  listPlugins(Passes, Analyses);
  json::Array Late;
  for (const std::string &Path : latePlugins())
    Late.push_back(text(Path));

  json::Array Targets;
  for (const Target &T : TargetRegistry::targets())
    Targets.push_back(T.getName());
  std::string DefaultTriple = sys::getDefaultTargetTriple();
  bool IsOpt = StringRef(S.toolName()) == "opt";
  sendStreamed("llvm_info", [&](json::OStream &J) {
    J.object([&] {
      J.attribute("passes", std::move(Passes));
      J.attribute("analyses", std::move(Analyses));
      J.attributeArray("flags", [&] { writeFlags(J, IsOpt); });
      J.attributeArray("codegen_passes", [&] {
        if (!IsOpt)
          writeCodeGenPasses(J);
      });
      J.attribute("late_plugins", std::move(Late));
      J.attribute("classes", std::move(Classes));
      J.attribute("targets", std::move(Targets));
      J.attribute("intrinsics", IsOpt ? listIntrinsics(Triple(DefaultTriple))
                                      : json::Object());
      J.attribute("default_triple", DefaultTriple);
    });
  });
}

void passlens::sendParsedPipelines(LoadedModule &S,
                                   ArrayRef<std::string> Texts) {
  OptPassEnv Builder(S);
  const PipelineTuningOptions Tuning = compat::tuningOf(Builder.PB);
  json::Array Results;
  for (const std::string &Text : Texts) {
    // Parsing `default<O2>` changes these.
    compat::tuningOf(Builder.PB) = Tuning;
    ModulePassManager MPM;
    std::optional<std::string> Message;
    auto Parse = [&] {
      Error E = checkPollyParameters(Builder.PB, Text);
      if (E || (E = Builder.PB.parsePassPipeline(MPM, Text)))
        Message = toString(std::move(E));
    };
    // Some mistakes are fatal errors, such as `default<Os>` from LLVM 23 on.
    if (std::optional<std::string> Crash = catchCrash(Parse))
      Message = Crash;
    if (Message)
      Results.push_back(json::Object{{"error", text(*Message)}});
    else
      Results.push_back(json::Object{{"expanded", text(Builder.spell(MPM))}});
  }
  send("pipelines", std::move(Results));
}
