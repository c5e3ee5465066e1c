// Lists the names of Polly's passes and analyses, and checks their parameters.

#include "passes/PollyPasses.h"
#include "compat/Polly.h"
#include "passes/IRUnit.h"
#include "process/Fork.h"

using namespace passlens;

namespace {
struct PollyName {
  StringLiteral Name, Class;
  passlens::Level Level;
  bool IsAnalysis = false;
};
} // namespace

/// This covers all versions. The parser decides which names this LLVM has.
static constexpr PollyName PollyNames[] = {
    {"polly", "PollyFunctionPass", Level::Module},
    {"polly", "PollyFunctionPass", Level::Function},
    {"polly-custom", "PollyFunctionPass", Level::Module},
    {"polly-custom", "PollyFunctionPass", Level::Function},
    {"polly-inline", "ScopInlinerPass", Level::CGSCC},
    {"polly-detect", "ScopAnalysis", Level::Function, true},
    {"polly-function-scops", "ScopInfoAnalysis", Level::Function, true},
    {"polly-prepare", "CodePreparationPass", Level::Function},
    {"polly-scop-only-printer", "ScopOnlyPrinter", Level::Function},
    {"polly-scop-only-viewer", "ScopOnlyViewer", Level::Function},
    {"polly-scop-printer", "ScopPrinter", Level::Function},
    {"polly-scop-viewer", "ScopViewer", Level::Function},
    {"print<polly-detect>", "ScopAnalysisPrinterPass", Level::Function},
    {"print<polly-function-scops>", "ScopInfoPrinterPass", Level::Function},
    {"polly-ast", "IslAstAnalysis", Level::Other, true},
    {"polly-dependences", "DependenceAnalysis", Level::Other, true},
    {"polly-codegen", "CodeGenerationPass", Level::Other},
    {"polly-dce", "DeadCodeElimPass", Level::Other},
    {"polly-delicm", "DeLICMPass", Level::Other},
    {"polly-export-jscop", "JSONExportPass", Level::Other},
    {"polly-import-jscop", "JSONImportPass", Level::Other},
    {"polly-mse", "MaximalStaticExpansionPass", Level::Other},
    {"polly-opt-isl", "IslScheduleOptimizerPass", Level::Other},
    {"polly-optree", "ForwardOpTreePass", Level::Other},
    {"polly-prune-unprofitable", "PruneUnprofitablePass", Level::Other},
    {"polly-simplify", "SimplifyPass", Level::Other},
    {"print<polly-ast>", "IslAstPrinterPass", Level::Other},
    {"print<polly-delicm>", "DeLICMPrinterPass", Level::Other},
    {"print<polly-dependences>", "DependenceInfoPrinterPass", Level::Other},
    {"print<polly-mse>", "MaximalStaticExpansionPrinterPass", Level::Other},
    {"print<polly-opt-isl>", "IslScheduleOptimizerPrinterPass", Level::Other},
    {"print<polly-optree>", "ForwardOpTreePrinterPass", Level::Other},
    {"print<polly-simplify>", "SimplifyPrinterPass", Level::Other}};

StringRef passlens::pollyNameOf(StringRef Class) {
  if (!Class.consume_front("polly::"))
    return "";
  if (Class.starts_with("FunctionToScopPassAdaptor<"))
    return "scop";
  for (const PollyName &Known : PollyNames)
    if (Known.Class == Class)
      return Known.Name;
  return "";
}

static bool isAccepted(PassBuilder &PB, const PollyName &Known) {
  std::string Text = Known.Name.str();
  if (Known.IsAnalysis)
    Text = "require<" + Text + ">";
  if (Known.Level == Level::Other)
    Text = "function(scop(" + Text + "))";
  else
    Text = (spell(Known.Level) + "(" + Text + ")").str();
  ModulePassManager MPM;
  return !errorToBool(PB.parsePassPipeline(MPM, Text));
}

static json::Array listPhases() {
  std::vector<std::string> Switches{"default-opts", "end2end", "simplify"};
  append_range(Switches, compat::pollyPhaseNames());
  json::Array Parameters(Switches);
  Parameters.push_back("stopafter=PHASE");
  for (const std::string &Switch : Switches)
    Parameters.push_back("no-" + Switch);
  return Parameters;
}

void passlens::listPolly(PassBuilder &PB, json::Array &Passes,
                         json::Array &Analyses) {
  for (const PollyName &Known : PollyNames) {
    // Depending on the flags, the parser ends the process at the newer passes.
    bool HasPhases = Known.Class == "PollyFunctionPass";
    bool IsNewer = HasPhases || Known.Level == Level::CGSCC;
    if (IsNewer ? !compat::hasPollyPhases() : !isAccepted(PB, Known))
      continue;
    json::Object Entry{{"name", Known.Name},
                       {"level", spell(Known.Level)},
                       {"class", ("polly::" + Known.Class).str()}};
    if (Known.IsAnalysis)
      Entry["alias_analysis"] = false;
    else
      Entry["parameters"] = HasPhases ? listPhases() : json::Array();
    (Known.IsAnalysis ? Analyses : Passes).push_back(std::move(Entry));
  }
}

Error passlens::checkPollyParameters(PassBuilder &PB, StringRef Pipeline) {
  if (!compat::hasPollyPhases() || !Pipeline.contains("polly"))
    return Error::success();
  ForkResult Attempt = runInFork([&] {
    ModulePassManager MPM;
    consumeError(PB.parsePassPipeline(MPM, Pipeline));
  });
  // It printed "Unable to parse Polly module pass: ..." or "LLVM ERROR: ...".
  StringRef Message = StringRef(Attempt.Errors).split(": ").second.trim();
  if (Attempt.Finished || Message.empty())
    return Error::success();
  return createStringError(inconvertibleErrorCode(), Message);
}
