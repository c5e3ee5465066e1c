// Builds and runs a pipeline under the new pass manager, as opt does.

#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "driver/OptJob.h"
#include "driver/OptPassEnv.h"
#include "polly/Polly.h"
#include "process/OutputCapture.h"
#include "trace/NewPMInstrumentation.h"
#include "trace/ProgressObserver.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IRPrinter/IRPrintingPasses.h"

using namespace passlens;

namespace {
/// Holds the state of a job, which survives a pause.
class OptPipeline {
public:
  explicit OptPipeline(OptJob &J);
  void run(OptJob &J);

private:
  void build(OptJob &J, ModulePassManager &MPM);
  void addEpilogue(OptJob &J, ModulePassManager &MPM);
  void printPipeline(ModulePassManager &MPM);

  std::unique_ptr<OptPassEnv> Env;
  TaggedPipeline Pipeline;
  std::unique_ptr<Tracer> Trace;
  std::optional<NewPMInstrumentation> Callbacks;
  ProgressObserver *Progress = nullptr;
  /// This many top-level passes ran before the pause.
  size_t Done = 0;
};
} // namespace

void passlens::runPipeline(OptJob &J) {
  static OptPipeline *Instance;
  if (!Instance)
    Instance = new OptPipeline(J);
  Instance->run(J);
}

OptPipeline::OptPipeline(OptJob &J)
    : Env(std::make_unique<OptPassEnv>(J.S)), Pipeline(*Env) {
  Env->prepareToRun();
  if (J.isTraced())
    Trace = std::make_unique<Tracer>(*J.S.M);
  Callbacks.emplace(*Env, Pipeline, Trace.get());
  if (Trace) {
    J.addObservers(*Trace, Env.get(), Callbacks->cacheTracker());
    auto Owned = std::make_unique<ProgressObserver>(*J.S.M);
    Progress = Owned.get();
    Trace->observe(std::move(Owned));
  }

  std::optional<StringRef> Only = J.Fields.getString("only_function");
  if (!Only)
    return;
  auto Named = find_if(*J.S.M, [&](const Function &F) {
    // The text may quote a name that needs no quotes.
    return !F.isDeclaration() &&
           (nameOf(F) == *Only || "@\"" + F.getName().str() + "\"" == *Only);
  });
  if (Named == J.S.M->end())
    reject("request", "the module does not define " + *Only);
  Callbacks->OnlyFunction = &*Named;
}

void OptPipeline::build(OptJob &J, ModulePassManager &MPM) {
  const OptFlags &F = OptFlags::get();
  if (F.Debugify)
    MPM.addPass(NewPMDebugifyPass());
  if (F.CheckDebugInfo)
    MPM.addPass(NewPMDebugifyPass(DebugifyMode::OriginalDebugInfo, "",
                                  &Env->DebugInfo.Before));
  if (F.ProfileCheck)
    compat::addProfileInjector(MPM);
  Pipeline.tagRest(MPM, NoElement, Role::Implicit);

  std::string Text = stringField(J.Fields, "pipeline");
  if (Text.empty())
    Text = F.pipeline();
  if (!Text.empty())
    if (Error E = Pipeline.parse(MPM, Text))
      rejectAsOpt("pipeline", toString(std::move(E)));
  if (Trace)
    send("expanded", text(Env->spell(MPM)));
  if (std::optional<int64_t> Entry = J.Fields.getInteger("only_scop"))
    restrictToScop(Callbacks->OnlyFunction, *Entry, MPM);
  addEpilogue(J, MPM);
}

void OptPipeline::addEpilogue(OptJob &J, ModulePassManager &MPM) {
  const OptFlags &F = OptFlags::get();
  if (!F.NoVerify)
    MPM.addPass(VerifierPass());
  if (F.Debugify)
    MPM.addPass(NewPMCheckDebugifyPass(false, "", &Env->DebugInfo.Statistics));
  if (F.CheckDebugInfo)
    MPM.addPass(NewPMCheckDebugifyPass(
        false, "", nullptr, DebugifyMode::OriginalDebugInfo,
        &Env->DebugInfo.Before, F.DebugInfoReport));
  if (F.ProfileCheck)
    compat::addProfileVerifier(MPM);

  bool WritesThinLTO = J.format() == OptJob::Format::Bitcode && F.ThinLTO;
  if (WritesThinLTO || (J.format() != OptJob::Format::None && F.Summary))
    compat::prepareForSummary(MPM);
  if (J.format() == OptJob::Format::Text)
    MPM.addPass(
        PrintModulePass(J.output(), "", F.keepsTextUseLists(), F.Summary));
  else if (WritesThinLTO)
    compat::addThinLTOWriter(MPM, J.output(), F.keepsBitcodeUseLists());
  else if (J.format() == OptJob::Format::Bitcode)
    MPM.addPass(BitcodeWriterPass(J.output(), F.keepsBitcodeUseLists(),
                                  F.Summary, F.ModuleHash));
  Pipeline.tagRest(MPM, NoElement, Role::Epilogue);
}

void OptPipeline::printPipeline(ModulePassManager &MPM) {
  std::string Text = Env->spell(MPM, /*NamesPlugins=*/false);
  compat::printPipeline(outs(), Text);
  outs() << "\n";
  ModulePassManager Again;
  if (!OptFlags::get().TrustPrintedPipeline)
    if (Error E = Env->PB.parsePassPipeline(Again, Text))
      errs() << "Could not parse dumped pass pipeline: "
             << toString(std::move(E)) << "\n";
}

void OptPipeline::run(OptJob &J) {
  auto Whole = std::make_unique<ModulePassManager>();
  build(J, *Whole);
  cl::PrintOptionValues();
  if (OptFlags::get().PrintPasses || compat::wantsPipelinePrinted()) {
    if (OptFlags::get().PrintPasses)
      Env->PB.printPassNames(outs());
    else
      printPipeline(*Whole);
    J.finish(nullptr);
  }

  std::optional<size_t> Pause;
  if (std::optional<int64_t> After = J.Fields.getInteger("pause_after"))
    Pause = Pipeline.passesBefore(*Whole, *After);
  compat::keepPasses(*Whole, Done, Pause.value_or(SIZE_MAX));
  if (Progress)
    for (const auto &Pass : compat::passesOf(*Whole))
      Progress->expect(Pipeline.tagOf(Pass->className())->NumLeaves);

  {
    std::optional<CollectStatistics> Counting;
    if (Trace)
      Counting.emplace();
    Whole->run(*J.S.M, Env->MAM);
  }
  if (Pause) {
    Done = std::max(Done, *Pause);
    // Results in the caches may refer to the passes.
    BuryPointer(std::move(Whole));
    if (Trace)
      Trace->stopRunningAhead();
    setTimeout(0);
    return send("paused");
  }

  if (Trace)
    Trace->finish();
  if (J.wantsStream() || !Trace) {
    // Timers, and some passes and analyses, print as they are destroyed.
    TimerGroup::printAll(*CreateInfoOutputFile());
    TimerGroup::clearAll();
    Whole.reset();
    compat::removeAnalysisCallbacks(Env->PIC);
    Env.reset();
  }
  J.finish(Trace.get());
}
