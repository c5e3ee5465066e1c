// A job under the new pass manager, built and run as opt does it.

#include "compat/Driver.h"
#include "opt/Flags.h"
#include "opt/Job.h"
#include "polly/Polly.h"
#include "process/Capture.h"
#include "trace/Instrumentation.h"
#include "trace/Progress.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRPrinter/IRPrintingPasses.h"
#include "llvm/Support/BuryPointer.h"

using namespace passlens;

namespace {
/// All that a paused job keeps.
class Machinery {
public:
  explicit Machinery(Job &J);
  void run(Job &J);

private:
  void build(Job &J, ModulePassManager &MPM);
  void addEpilogue(Job &J, ModulePassManager &MPM);
  void printPipeline(ModulePassManager &MPM);

  std::unique_ptr<Managers> Real;
  Elements Written;
  std::unique_ptr<Tracer> Trace;
  std::optional<Instrumentation> Callbacks;
  Progress *Estimate = nullptr;
  /// How many of the top-level passes have run before a pause.
  size_t Done = 0;
};
} // namespace

void passlens::runPipeline(Job &J) {
  static Machinery *Instance;
  if (!Instance)
    Instance = new Machinery(J);
  Instance->run(J);
}

Machinery::Machinery(Job &J)
    : Real(std::make_unique<Managers>(J.S)), Written(*Real) {
  Real->prepareToRun();
  if (J.isTraced())
    Trace = std::make_unique<Tracer>(*J.S.M);
  Callbacks.emplace(*Real, Written, Trace.get());
  if (Trace) {
    J.watch(*Trace, Real.get(), Callbacks->ledger());
    auto Owned = std::make_unique<Progress>(*J.S.M);
    Estimate = Owned.get();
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

void Machinery::build(Job &J, ModulePassManager &MPM) {
  const Flags &F = Flags::get();
  if (F.Debugify)
    MPM.addPass(NewPMDebugifyPass());
  if (F.CheckDebugInfo)
    MPM.addPass(NewPMDebugifyPass(DebugifyMode::OriginalDebugInfo, "",
                                  &Real->DebugInfo.Before));
  if (F.ProfileCheck)
    compat::addProfileInjector(MPM);
  Written.tagRest(MPM, NoElement, Role::Implicit);

  std::string Text = stringField(J.Fields, "pipeline");
  if (Text.empty())
    Text = F.pipeline();
  if (!Text.empty())
    if (Error E = Written.parse(MPM, Text))
      rejectAsOpt("pipeline", toString(std::move(E)));
  if (Trace)
    send("expanded", text(Real->spell(MPM)));
  if (std::optional<int64_t> Entry = J.Fields.getInteger("only_scop"))
    singleOutScop(Callbacks->OnlyFunction, *Entry, MPM);
  addEpilogue(J, MPM);
}

void Machinery::addEpilogue(Job &J, ModulePassManager &MPM) {
  const Flags &F = Flags::get();
  if (!F.NoVerify)
    MPM.addPass(VerifierPass());
  if (F.Debugify)
    MPM.addPass(NewPMCheckDebugifyPass(false, "", &Real->DebugInfo.Statistics));
  if (F.CheckDebugInfo)
    MPM.addPass(NewPMCheckDebugifyPass(
        false, "", nullptr, DebugifyMode::OriginalDebugInfo,
        &Real->DebugInfo.Before, F.DebugInfoReport));
  if (F.ProfileCheck)
    compat::addProfileVerifier(MPM);

  bool WritesThinLTO = J.format() == Job::Format::Bitcode && F.ThinLTO;
  if (WritesThinLTO || (J.format() != Job::Format::None && F.Summary))
    compat::prepareForSummary(MPM);
  if (J.format() == Job::Format::Text)
    MPM.addPass(
        PrintModulePass(J.output(), "", F.keepsTextUseLists(), F.Summary));
  else if (WritesThinLTO)
    compat::addThinLTOWriter(MPM, J.output(), F.keepsBitcodeUseLists());
  else if (J.format() == Job::Format::Bitcode)
    MPM.addPass(BitcodeWriterPass(J.output(), F.keepsBitcodeUseLists(),
                                  F.Summary, F.ModuleHash));
  Written.tagRest(MPM, NoElement, Role::Epilogue);
}

void Machinery::printPipeline(ModulePassManager &MPM) {
  std::string Text = Real->spell(MPM, /*NamesPlugins=*/false);
  compat::printPipeline(outs(), Text);
  outs() << "\n";
  ModulePassManager Again;
  if (!Flags::get().TrustPrintedPipeline)
    if (Error E = Real->PB.parsePassPipeline(Again, Text))
      errs() << "Could not parse dumped pass pipeline: "
             << toString(std::move(E)) << "\n";
}

void Machinery::run(Job &J) {
  auto Whole = std::make_unique<ModulePassManager>();
  build(J, *Whole);
  cl::PrintOptionValues();
  if (Flags::get().PrintPasses || compat::wantsPipelinePrinted()) {
    if (Flags::get().PrintPasses)
      Real->PB.printPassNames(outs());
    else
      printPipeline(*Whole);
    J.finish(nullptr);
  }

  std::optional<size_t> Pause;
  if (std::optional<int64_t> After = J.Fields.getInteger("pause_after"))
    Pause = Written.passesBefore(*Whole, *After);
  compat::keepPasses(*Whole, Done, Pause.value_or(SIZE_MAX));
  if (Estimate)
    for (const auto &Pass : compat::passesOf(*Whole))
      Estimate->expect(Written.tagOf(Pass->className())->Leaves);

  {
    std::optional<CollectStatistics> Counting;
    if (Trace)
      Counting.emplace();
    Whole->run(*J.S.M, Real->MAM);
  }
  if (Pause) {
    Done = std::max(Done, *Pause);
    // Results in the caches may refer to the passes.
    BuryPointer(std::move(Whole));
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
    compat::removeAnalysisCallbacks(Real->PIC);
    Real.reset();
  }
  J.finish(Trace.get());
}
