// Starts a job of opt, and chooses its pass manager and its output.

#include "driver/OptJob.h"
#include "driver/OptFlags.h"
#include "driver/OptModule.h"
#include "driver/OptPassEnv.h"
#include "polly/Polly.h"

using namespace passlens;

void OptModule::run(const json::Object &Fields) {
  const OptFlags &F = OptFlags::get();
  if (!F.LegacyPasses.empty() && !stringField(Fields, "pipeline").empty())
    F.rejectLegacySpelling();
  OptJob J(*this, Fields);
  if (F.usesLegacyManager())
    runLegacyPasses(J);
  runPipeline(J);
}

/// Returns the alias analyses that the legacy pass manager's flags select.
static std::string legacyAliasAnalyses() {
  SmallVector<StringRef> Names;
  cl::Option *NoBasic = cl::getRegisteredOptions().lookup("disable-basic-aa");
  if (!NoBasic || !NoBasic->getNumOccurrences())
    Names.push_back("basic-aa");
  json::Array Passes = OptFlags::get().legacyPassNames();
  for (StringRef Name : {"scoped-noalias-aa", "tbaa", "scev-aa"})
    if (is_contained(Passes, Name))
      Names.push_back(Name);
  return join(Names, ",");
}

void OptJob::addOwnObservers(Tracer &Trace, PassEnv *Env, bool IsReplay) {
  const OptFlags &F = OptFlags::get();
  Trace.ChangesBetweenRuns = Env && (F.DebugifyEach || F.CheckDebugInfoEach);
  // A debugger would follow the forks that observing Polly makes.
  if (isAudited() && !IsReplay && !Fields.getInteger("break_before"))
    observePolly(Trace, *S.Library, Env,
                 [&S = S]() -> FunctionAnalysisManager & {
                   OptFlags::get().AAPipeline = legacyAliasAnalyses();
                   auto *Own = new OptPassEnv(S);
                   Own->prepareToRun();
                   return Own->FAM;
                 });
}

OptJob::Format OptJob::format() const {
  const OptFlags &F = OptFlags::get();
  if (WantsModule)
    return Format::Text;
  if (!wantsStream() || F.NoOutput)
    return Format::None;
  return F.Assembly ? Format::Text : Format::Bitcode;
}

raw_ostream &OptJob::output() {
  if (WantsModule)
    return ModuleStream;
  return boolField(Fields, "module_to_file") ? nulls() : outs();
}
