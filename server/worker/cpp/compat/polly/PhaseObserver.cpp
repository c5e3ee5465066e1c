// Reports the phases inside Polly's single pass, from LLVM 22 on.
//
// That pass has no callbacks. So just before it runs, a fork makes a dry run
// that calls the same phases one by one. The IR always comes from the real
// pass, and the reported phases are withdrawn if the two results differ.

#include "compat/Polly.h"

#ifdef PASSLENS_POLLY_PHASES

#include "compat/PassWrapper.h"
#include "polly/CodeGen/CodeGeneration.h"
#include "polly/CodeGen/IslAst.h"
#include "polly/CodePreparation.h"
#include "polly/DeLICM.h"
#include "polly/DeadCodeElimination.h"
#include "polly/FlattenSchedule.h"
#include "polly/ForwardOpTree.h"
#include "polly/JSONExporter.h"
#include "polly/MaximalStaticExpansion.h"
#include "polly/Pass/PollyFunctionPass.h"
#include "polly/PruneUnprofitable.h"
#include "polly/ScheduleOptimizer.h"
#include "polly/ScopStepTracker.h"
#include "polly/Simplify.h"
#include "process/Crash.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

using namespace passlens;
using polly::PassPhase;

namespace {
class PhaseDryRun {
public:
  PhaseDryRun(ScopReporter &Reporter, unsigned RunId, Function &F,
              FunctionAnalysisManager &FAM, const polly::PollyPassOptions &Opts)
      : Reporter(Reporter), RunId(RunId), F(F), FAM(FAM), Opts(Opts) {}

  void run();

private:
  uint64_t timed(PassPhase Phase, std::optional<unsigned> Scop,
                 function_ref<void()> Work);
  void plainPhase(PassPhase Phase, std::optional<unsigned> Scop,
                  function_ref<bool()> Work);
  /// Returns whether it generated code.
  bool runOn(polly::Scop &S, RegionInfo &RI, ScopStepTracker &Steps);

  ScopReporter &Reporter;
  unsigned RunId;
  Function &F;
  FunctionAnalysisManager &FAM;
  const polly::PollyPassOptions &Opts;
};

class PhaseObserver : public PassRunObserver {
public:
  PhaseObserver(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                PassEnv &Env)
      : Env(Env), Reporter(Trace.Input, Library) {}

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;

  PassEnv &Env;
  ScopReporter Reporter;
  /// This is set from the dry run until the real pass ends.
  std::optional<json::Object> DryRunResult;
};
} // namespace

/// Runs and times a phase. It is reported first, in case it never ends.
uint64_t PhaseDryRun::timed(PassPhase Phase, std::optional<unsigned> Scop,
                            function_ref<void()> Work) {
  sendStep(RunId, Scop, polly::getPhaseName(Phase), nullptr);
  uint64_t Start = nanosNow();
  Work();
  return nanosNow() - Start;
}

/// Runs a phase that has no model yet. Work returns whether it changed the IR.
void PhaseDryRun::plainPhase(PassPhase Phase, std::optional<unsigned> Scop,
                             function_ref<bool()> Work) {
  bool Changed = false;
  uint64_t Nanos = timed(Phase, Scop, [&] { Changed = Work(); });
  sendStep(RunId, Scop, polly::getPhaseName(Phase),
           json::Object{{"nanos", Nanos}, {"changed", Changed}});
}

void PhaseDryRun::run() {
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  if (Opts.isPhaseEnabled(PassPhase::Prepare))
    plainPhase(PassPhase::Prepare, std::nullopt, [&] {
      if (!polly::runCodePreparation(F, &DT, &LI, nullptr))
        return false;
      PreservedAnalyses PA;
      PA.preserve<DominatorTreeAnalysis>();
      PA.preserve<LoopAnalysis>();
      FAM.invalidate(F, PA);
      return true;
    });
  if (!Opts.isPhaseEnabled(PassPhase::Detection))
    return;

  auto &AA = FAM.getResult<AAManager>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &Remarks = FAM.getResult<OptimizationRemarkEmitterAnalysis>(F);
  RegionInfo RI = RegionInfoAnalysis().run(F, FAM);
  polly::ScopDetection SD(DT, SE, LI, RI, AA, Remarks);
  plainPhase(PassPhase::Detection, std::nullopt, [&] {
    SD.detect(F);
    return false;
  });
  DetectionResult D{RunId, F, FAM, SD};
  Reporter.describe(D);

  polly::ScopInfo Models(F.getDataLayout(), SD, SE, LI, AA, DT,
                         FAM.getResult<AssumptionAnalysis>(F), Remarks);
  ScopStepTracker Steps(Reporter, nullptr, D, Models);
  std::vector<const Region *> Regions(SD.begin(), SD.end());
  for (const Region *R : reverse(Regions)) {
    polly::Scop *S = nullptr;
    plainPhase(PassPhase::ScopInfo, Steps.idOf(*R), [&] {
      S = Models.getScop(R);
      return false;
    });
    if (S && runOn(*S, RI, Steps))
      Models.invalidate();
  }
  Steps.finish();
}

bool PhaseDryRun::runOn(polly::Scop &S, RegionInfo &RI,
                        ScopStepTracker &Steps) {
  polly::DependenceAnalysis::Result Deps = polly::runDependenceAnalysis(S);
  auto HasDependences = [&] {
    return any_of(Deps.D, [](const auto &Level) { return Level != nullptr; });
  };
  std::unique_ptr<polly::IslAstInfo> Ast;
  bool Generated = false;
  auto Do = [&](PassPhase Phase, function_ref<void()> Work) {
    if (!Opts.isPhaseEnabled(Phase))
      return;
    ScopStep Done{RunId, polly::getPhaseName(Phase)};
    if (Phase == PassPhase::CodeGen)
      Done.Ast = Reporter.printAstInFork(
          nullptr, [&]() -> polly::IslAstInfo & { return *Ast; });
    bool Had = HasDependences();
    Steps.stepBegins(S);
    Done.Nanos = timed(Phase, Steps.idOf(S.getRegion()), Work);
    Done.Generated = Generated;
    Done.ComputedDependences = !Had && HasDependences();
    Steps.stepEnds(Done, S);
  };

  Do(PassPhase::Flatten, [&] { polly::runFlattenSchedulePass(S); });
  Do(PassPhase::PrintDependences,
     [&] { Deps.getDependences(Opts.PrintDepsAnalysisLevel); });
  Do(PassPhase::ImportJScop, [&] { polly::runImportJSON(S, Deps); });
  // Polly skips the second simplification if nothing changed after the first.
  bool Simplifiable = !Opts.isPhaseEnabled(PassPhase::Simplify0);
  Do(PassPhase::Simplify0, [&] { polly::runSimplify(S, 0); });
  Do(PassPhase::Optree, [&] { Simplifiable |= polly::runForwardOpTree(S); });
  Do(PassPhase::DeLICM, [&] { Simplifiable |= polly::runDeLICM(S); });
  if (Simplifiable)
    Do(PassPhase::Simplify1, [&] { polly::runSimplify(S, 1); });
  Do(PassPhase::DeadCodeElimination, [&] { polly::runDeadCodeElim(S, Deps); });
  Do(PassPhase::MaximumStaticExtension,
     [&] { polly::runMaximalStaticExpansion(S, Deps); });
  Do(PassPhase::PruneUnprofitable, [&] { polly::runPruneUnprofitable(S); });
  Do(PassPhase::Optimization, [&] {
    polly::runIslScheduleOptimizer(S, &FAM.getResult<TargetIRAnalysis>(F),
                                   Deps);
  });
  Do(PassPhase::ExportJScop, [&] { polly::runExportJSON(S); });
  Do(PassPhase::AstGen, [&] { Ast = polly::runIslAstGen(S, Deps); });
  Do(PassPhase::CodeGen,
     [&] { Generated = polly::runCodeGeneration(S, RI, *Ast); });
  return Generated;
}

/// Hashes the opcodes of each block. Their order within a block is ignored,
/// since in Polly's output it can depend on addresses.
static std::string hashOpcodes(const Function &F) {
  hash_code Hash = 0;
  for (const BasicBlock &BB : F) {
    size_t Sum = 0;
    for (const Instruction &I : BB)
      Sum += hash_value(I.getOpcode());
    Hash = hash_combine(Hash, Sum);
  }
  return utohexstr(Hash);
}

void PhaseObserver::runBegins(PassRun &R, const ChangeSet &) {
  using Pass = polly::PollyFunctionPass;
  if (R.Pass->Class != Pass::name() || !R.Pass->Object ||
      !ScopReporter::isCandidate(*R.Unit.F))
    return;
  const Pass &Polly =
      compat::unwrapPass<Pass>(*static_cast<compat::FunctionPassConcept *>(
          const_cast<void *>(R.Pass->Object)));
  Function &F = *R.Unit.F;
  auto DryRun = [&] {
    PhaseDryRun(Reporter, R.Id, F, Env.FAM, Polly.Opts).run();
    send("ending", json::Object{{"outline", hashOpcodes(F)},
                                {"lineage", Reporter.Blocks.save(F)}});
  };
  DryRunResult = Reporter.runIsolated(&Env, DryRun).find("ending");
}

void PhaseObserver::runEnds(PassRun &R, const ChangeSet &) {
  if (!DryRunResult)
    return;
  if (stringField(*DryRunResult, "outline") == hashOpcodes(*R.Unit.F))
    Reporter.Blocks.restore(*R.Unit.F, *DryRunResult->getArray("lineage"));
  else
    send("scop_steps_withdrawn", R.Id);
  DryRunResult.reset();
}

void passlens::observePolly(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                            PassEnv *Env, FAMFactory) {
  if (Env)
    Trace.observe(std::make_unique<PhaseObserver>(Trace, Library, *Env));
}

#endif
