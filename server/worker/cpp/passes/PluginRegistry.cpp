// Discovers a plugin's passes by trying names on its parsing callbacks.

#include "passes/PluginRegistry.h"
#include "compat/AnalysisManagers.h"
#include "compat/ParsingCallbacks.h"
#include "passes/PassEnv.h"
#include "passes/PluginStrings.h"
#include "process/Crash.h"
#include "process/Fork.h"
#include "process/Sandbox.h"
#include "llvm/AsmParser/Parser.h"

using namespace passlens;

static constexpr uint64_t ProbeTimeoutMillis = 10000;
/// No plugin means to accept a name that ends in this.
static constexpr StringLiteral Nonsense = "qzxjkvqzxjkv";

static constexpr StringLiteral ModuleToPrint = R"(
define i32 @main(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
})";

static PluginRegistry TheRegistry;

const PluginRegistry &PluginRegistry::get() { return TheRegistry; }

std::string passlens::wrapInAdaptors(const Twine &Passes, Level L, Level In) {
  if (L == In)
    return Passes.str();
  if (L == Level::Loop)
    return wrapInAdaptors("loop(" + Passes + ")", Level::Function, In);
  return ((L == Level::CGSCC ? "cgscc(" : "function(") + Passes + ")").str();
}

namespace {
/// Tries candidate names on one plugin's parsing callbacks, at one level.
template <typename ManagerT> class NameProber {
public:
  NameProber(PassBuilder &PB, Level L) : PB(PB), L(L) {}

  void sendPasses(ArrayRef<std::string> Words) {
    if (accepts(Nonsense))
      return;
    for (StringRef Word : Words) {
      // A pass that needs a parameter may show only as `name<`.
      bool IsOpening = Word.ends_with("<") && !takesNameInAngles(Word);
      StringRef Name = IsOpening ? Word.drop_back() : Word;
      if (!isWholeName(Name) || is_contained(Found, Name) ||
          any_of(OpenEnded, [&](StringRef S) { return Name.starts_with(S); }))
        continue;
      std::optional<std::string> Class = accepts(Name);
      if (!Class && IsOpening)
        Class = accepts(Word + "1>");
      if (!Class)
        continue;
      Found.push_back(Name);
      if (accepts(Name + Nonsense))
        OpenEnded.push_back(Name);
      send("pass", json::Object{{"name", Name},
                                {"level", static_cast<int>(L)},
                                {"class", text(*Class)}});
    }
  }

  void sendParameters(ArrayRef<std::string> Words) {
    for (StringRef Name : Found) {
      if (Name.contains('<') || accepts(Name + "<" + Nonsense + ">"))
        continue;
      StringSet<> Seen;
      auto Try = [&](const Twine &Written, const Twine &Listed) {
        if (accepts(Name + "<" + Written + ">") &&
            Seen.insert(Listed.str()).second)
          send("parameter",
               json::Object{{"pass", Name}, {"text", Listed.str()}});
      };
      for (StringRef Word : Words) {
        StringRef Key = Word.split('=').first;
        if (Key.empty() || !isAlpha(Key.front()) || Key.contains('>'))
          continue;
        Try(Key, Key);
        Try("no-" + Key, "no-" + Key);
        Try(Key + "=1", Key + "=N");
      }
    }
  }

private:
  static bool takesNameInAngles(StringRef Word) {
    return is_contained({"print", "verify", "require", "invalidate"},
                        Word.split('<').first);
  }

  static bool isWholeName(StringRef Word) {
    if (!Word.contains('<'))
      return !Word.empty() && !Word.contains('>');
    return takesNameInAngles(Word) && Word.count('<') == 1 &&
           Word.find('>') == Word.size() - 1;
  }

  /// Returns the class that Text adds to a pipeline, if the plugin accepts it.
  std::optional<std::string> accepts(const Twine &Text) {
    SmallString<80> Storage;
    StringRef Name = Text.toStringRef(Storage);
    std::optional<std::string> Class;
    runSafely([&] {
      ManagerT PM;
      if (!compat::parseByCallbacks(PB, Name, PM))
        return;
      SmallVector<StringRef> Classes;
      PM.printPipeline(
          nulls(), [&](StringRef Each) { return Classes.emplace_back(Each); });
      Class = Classes.size() == 1 ? Classes.front() : "";
    });
    return Class;
  }

  PassBuilder &PB;
  Level L;
  std::vector<StringRef> Found;
  /// The plugin also accepts every name that starts with one of these.
  std::vector<StringRef> OpenEnded;
};
} // namespace

/// Sends the analyses that Register adds for PB, and not for LLVM alone.
template <typename ManagerT>
static void sendAnalyses(PassBuilder &PB, Level L,
                         void (PassBuilder::*Register)(ManagerT &)) {
  PassBuilder Plain;
  ManagerT Without, With;
  (Plain.*Register)(Without);
  (PB.*Register)(With);
  auto Known = compat::AnalysisCache(Without).registered();
  std::vector<StringRef> Classes;
  for (compat::AnalysisId Each : compat::AnalysisCache(With).registered())
    if (none_of(Known, [&](auto Other) { return Other.Key == Each.Key; }))
      Classes.push_back(Each.Class);
  sort(Classes);
  for (StringRef Class : Classes)
    if (!Class.contains("AnalysisManagerProxy<"))
      send("analysis", json::Object{{"class", text(Class)},
                                    {"level", static_cast<int>(L)}});
}

/// Runs Work in a sandboxed fork with a timeout, since the plugin's code gets
/// input that its author did not expect.
static ForkResult runSandboxed(function_ref<void()> Work) {
  return runInFork([&] {
    enterSandbox();
    setTimeout(ProbeTimeoutMillis);
    Work();
  });
}

static void probePlugin(const PassPlugin &Plugin) {
  PassInstrumentationCallbacks PIC;
  PassBuilder PB(nullptr, PipelineTuningOptions(), std::nullopt, &PIC);
  Plugin.registerPassBuilderCallbacks(PB);
  sendAnalyses(PB, Level::Module, &PassBuilder::registerModuleAnalyses);
  sendAnalyses(PB, Level::CGSCC, &PassBuilder::registerCGSCCAnalyses);
  sendAnalyses(PB, Level::Function, &PassBuilder::registerFunctionAnalyses);
  sendAnalyses(PB, Level::Loop, &PassBuilder::registerLoopAnalyses);

  PluginStrings Words = findPluginStrings(Plugin);
  for (auto [Class, Name] : compat::passNames(PIC))
    Words.Names.push_back(Name.str());
  // Inner levels come first, since outer ones may only wrap their passes.
  std::tuple Probers{NameProber<LoopPassManager>(PB, Level::Loop),
                     NameProber<FunctionPassManager>(PB, Level::Function),
                     NameProber<CGSCCPassManager>(PB, Level::CGSCC),
                     NameProber<ModulePassManager>(PB, Level::Module)};
  std::apply([&](auto &...Each) { (Each.sendPasses(Words.Names), ...); },
             Probers);
  // A plugin may end the process at a wrong parameter, so these come last.
  std::apply([&](auto &...Each) { (Each.sendParameters(Words.Whole), ...); },
             Probers);
}

/// Returns the classes of the analyses that the pass itself asks for.
static std::vector<std::string> analysesUsedBy(const PluginPass &Pass) {
  ForkResult Report = runSandboxed([&] {
    LLVMContext Context;
    SMDiagnostic Unused;
    std::unique_ptr<Module> M =
        parseAssemblyString(ModuleToPrint, Unused, Context);
    PassEnv Own;
    Own.registerAnalyses();
    unsigned Depth = 0;
    Own.PIC.registerBeforeAnalysisCallback([&](StringRef Class, auto) {
      if (Depth++ == 0)
        send("asked", json::Object{{"class", text(Class)}});
    });
    Own.PIC.registerAfterAnalysisCallback([&](StringRef, auto) { --Depth; });
    ModulePassManager MPM;
    if (!errorToBool(Own.PB.parsePassPipeline(
            MPM, wrapInAdaptors(Pass.Name, Pass.Level, Level::Module))))
      MPM.run(*M, Own.MAM);
  });
  std::vector<std::string> Classes;
  for (const auto &[Kind, Fields] : Report.Events)
    Classes.push_back(stringField(Fields, "class"));
  return Classes;
}

/// Returns the X of `Verb<X>`, or else "".
static StringRef argumentOf(StringRef Name, StringRef Verb) {
  bool Fits = Name.consume_front(Verb) && Name.consume_front("<") &&
              Name.consume_back(">");
  return Fits ? Name : "";
}

void PluginRegistry::findPrinters() {
  for (const PluginPass &Pass : Passes) {
    std::string Described = StringRef(Pass.Name + Pass.Class).lower();
    if (Described.find("print") == std::string::npos &&
        Described.find("dump") == std::string::npos)
      continue;
    StringRef Argument = argumentOf(Pass.Name, "print");
    std::vector<std::string> Asked = analysesUsedBy(Pass);
    SmallVector<PluginAnalysis *> Printed;
    for (PluginAnalysis &Each : Analyses)
      if (!Argument.empty() && Each.Name == Argument) {
        Printed = {&Each};
        break;
      } else if (is_contained(Asked, Each.Class)) {
        Printed.push_back(&Each);
      }
    // A printer of several analyses could not show which of them is stale.
    if (Printed.size() != 1 || Printed.front()->Printer)
      continue;
    Printed.front()->Printer = &Pass;
    if (Printed.front()->Name.empty())
      Printed.front()->Name = Argument;
  }
}

void PluginRegistry::discover() {
  PluginRegistry &All = TheRegistry;
  for (const PassPlugin &Plugin : loadedPlugins()) {
    std::string Path = Plugin.getFilename().str();
    ForkResult Report = runSandboxed([&] { probePlugin(Plugin); });
    for (const auto &[Kind, Fields] : Report.Events) {
      auto L = static_cast<Level>(Fields.getInteger("level").value_or(0));
      std::string Class = stringField(Fields, "class");
      if (Kind == "analysis")
        All.Analyses.push_back({Path, Class, L});
      if (Kind == "pass")
        All.Passes.push_back({Path, stringField(Fields, "name"), L, Class});
      for (PluginPass &Pass : All.Passes)
        if (Kind == "parameter" && Pass.Name == stringField(Fields, "pass") &&
            !is_contained(Pass.Parameters, stringField(Fields, "text")))
          Pass.Parameters.push_back(stringField(Fields, "text"));
    }
  }

  // `require<X>` and `invalidate<X>` report the class of their analysis.
  erase_if(All.Passes, [&](const PluginPass &Pass) {
    StringRef Required = argumentOf(Pass.Name, "require");
    auto Analysis = find_if(All.Analyses, [&](const PluginAnalysis &Each) {
      return Each.Class == Pass.Class;
    });
    if (Analysis == All.Analyses.end())
      return false;
    if (!Required.empty()) {
      Analysis->Name = Required;
      Analysis->CanBeRequired = true;
    }
    return !Required.empty() || !argumentOf(Pass.Name, "invalidate").empty();
  });
  if (!All.Analyses.empty())
    All.findPrinters();
  for (const PluginAnalysis &Analysis : All.Analyses)
    All.Names.try_emplace(Analysis.Class, Analysis.Name);
  // A class that several names create gets no name.
  for (const PluginPass &Pass : All.Passes)
    if (auto Known = All.Names.try_emplace(Pass.Class, Pass.Name).first;
        Known->second != Pass.Name || Pass.Class.empty())
      Known->second = "";
}
