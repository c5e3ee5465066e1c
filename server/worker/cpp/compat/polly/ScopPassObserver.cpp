// Reports the SCoPs that Polly's passes find and work on, up to LLVM 21.

#include "compat/Polly.h"
#include "polly/Polly.h"

#ifdef PASSLENS_SCOP_PASSES

#include "compat/PollyScopManager.h"
#include "passes/PollyPasses.h"
#include "polly/CodeGen/IslAst.h"
#include "polly/ScopStepTracker.h"

using namespace passlens;

namespace {
class ScopPassObserver : public PassRunObserver {
public:
  ScopPassObserver(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                   PassEnv *Env, FAMFactory CreateFAM)
      : Trace(Trace), Env(Env), CreateFAM(std::move(CreateFAM)),
        Reporter(Trace.Input, Library) {}

private:
  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &) override;

  void reportScops(const PassRun &R);
  void scopPassBegins(const PassRun &R);

  Tracer &Trace;
  PassEnv *Env;
  FAMFactory CreateFAM;
  ScopReporter Reporter;
  /// Holds the version of each function when its SCoPs were last reported.
  DenseMap<const Function *, uint64_t> ReportedVersions;
  /// This is set from the adaptor's first SCoP until the adaptor ends.
  std::optional<ScopStepTracker> Steps;
  std::string Ast;
};
} // namespace

static bool isScopPass(const PassRun &R) {
  return R.Parent && pollyNameOf(R.Parent->Pass->Class) == "scop";
}

static polly::Scop &scopOf(const PassRun &R) {
  return *static_cast<polly::Scop *>(const_cast<void *>(R.Unit.Key));
}

/// Returns whether the pass asks for Polly's detection.
static bool detects(StringRef Class) {
  return Class == "Polly - Detect static control parts (SCoPs)" ||
         (Class.contains("Scop") && Class.contains("polly::") &&
          !Class.starts_with("InvalidateAnalysisPass"));
}

void ScopPassObserver::reportScops(const PassRun &R) {
  Function &F = *R.Unit.F;
  uint64_t Serial = Trace.Tracker.versionOf(&F).Serial;
  if (std::exchange(ReportedVersions[&F], Serial) == Serial ||
      !ScopReporter::isCandidate(F))
    return;
  Reporter.runIsolated(Env, [&] {
    FunctionAnalysisManager &FAM = Env ? Env->FAM : CreateFAM();
    Reporter.describe({R.Id, F, FAM, FAM.getResult<polly::ScopAnalysis>(F)});
  });
}

void ScopPassObserver::scopPassBegins(const PassRun &R) {
  FunctionAnalysisManager &FAM = Env->FAM;
  Function &F = *R.Unit.F;
  auto &Models = *FAM.getCachedResult<polly::ScopInfoAnalysis>(F);
  if (!Steps)
    Steps.emplace(Reporter, Env,
                  DetectionResult{R.Parent->Id, F, FAM, Models.SD}, Models);
  Steps->stepBegins(scopOf(R));
  Ast.clear();
  if (pollyNameOf(R.Pass->Class) != "polly-codegen")
    return;
  Ast = Reporter.printAstInFork(Env, [&]() -> polly::IslAstInfo & {
    polly::ScopStandardAnalysisResults Results{
        Models.DT, Models,       Models.SE,
        Models.LI, Models.SD.RI, FAM.getResult<TargetIRAnalysis>(F)};
    return scopManager(FAM).getResult<polly::IslAstAnalysis>(scopOf(R),
                                                             Results);
  });
}

void ScopPassObserver::runBegins(PassRun &R, const ChangeSet &) {
  if (isScopPass(R))
    scopPassBegins(R);
  else if (R.Unit.Level == Level::Function && detects(R.Pass->Class))
    reportScops(R);
}

void ScopPassObserver::runEnds(PassRun &R, const ChangeSet &) {
  if (isScopPass(R)) {
    Steps->stepEnds({R.Id, R.Pass->Name, /*Nanos=*/0,
                     /*Generated=*/R.Changed,
                     /*ComputedDependences=*/false, Ast},
                    scopOf(R));
  } else if (Steps) {
    Steps->finish();
    Steps.reset();
  }
}

void passlens::observePolly(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                            PassEnv *Env, FAMFactory CreateFAM) {
  Trace.observe(std::make_unique<ScopPassObserver>(Trace, Library, Env,
                                                   std::move(CreateFAM)));
}

#elif !defined(PASSLENS_POLLY)
void passlens::observePolly(Tracer &, const TargetLibraryInfoImpl &, PassEnv *,
                            FAMFactory) {}
#endif
