// Reports the SCoPs that Polly's passes find and work on, up to LLVM 21.

#include "compat/polly/Design.h"

#ifdef PASSLENS_SCOP_PASSES

#include "compat/polly/ScopManager.h"
#include "opt/Flags.h"
#include "polly/CodeGen/IslAst.h"
#include "polly/Round.h"

using namespace passlens;

namespace {
class ScopWatch : public Observer {
public:
  ScopWatch(Tracer &Trace, Session &S, Managers *Real)
      : Trace(Trace), S(S), Real(Real), Known(Trace.Input, *S.Library) {}

private:
  void runBegins(Run &R, const ChangeSet &) override;
  void runEnds(Run &R, const ChangeSet &) override;

  void survey(const Run &R);
  void scopPassBegins(const Run &R);

  Tracer &Trace;
  Session &S;
  Managers *Real;
  Survey Known;
  /// The version of each function at its latest survey.
  DenseMap<const Function *, uint64_t> Surveyed;
  /// Within a run of the adaptor, from its first SCoP on.
  std::optional<Round> Turns;
  std::string Ast;
};
} // namespace

static bool isScopPass(const Run &R) {
  return R.Parent && pollyNameOf(R.Parent->Slot->Class) == "scop";
}

static polly::Scop &scopOf(const Run &R) {
  return *static_cast<polly::Scop *>(const_cast<void *>(R.Unit.Key));
}

/// Whether the pass asks for Polly's detection.
static bool detects(StringRef Class) {
  return Class == "Polly - Detect static control parts (SCoPs)" ||
         (Class.contains("Scop") && Class.contains("polly::") &&
          !Class.starts_with("InvalidateAnalysisPass"));
}

/// The legacy manager has the alias analyses that its flags name.
static std::string legacyAliasAnalyses() {
  SmallVector<StringRef> Names;
  cl::Option *NoBasic = cl::getRegisteredOptions().lookup("disable-basic-aa");
  if (!NoBasic || !NoBasic->getNumOccurrences())
    Names.push_back("basic-aa");
  json::Array Passes = Flags::get().legacyPassNames();
  for (StringRef Name : {"scoped-noalias-aa", "tbaa", "scev-aa"})
    if (is_contained(Passes, Name))
      Names.push_back(Name);
  return join(Names, ",");
}

void ScopWatch::survey(const Run &R) {
  Function &F = *R.Unit.F;
  uint64_t Serial = Trace.Tracker.versionOf(&F).Serial;
  if (std::exchange(Surveyed[&F], Serial) == Serial || !Survey::isWorthIt(F))
    return;
  Known.aside(Real, [&] {
    Managers *Own = Real;
    if (!Own) {
      Flags::get().AAPipeline = legacyAliasAnalyses();
      Own = new Managers(S);
      Own->prepareToRun();
    }
    FunctionAnalysisManager &FAM = Own->FAM;
    Known.describe({R.Id, F, FAM, FAM.getResult<polly::ScopAnalysis>(F)});
  });
}

void ScopWatch::scopPassBegins(const Run &R) {
  FunctionAnalysisManager &FAM = Real->FAM;
  Function &F = *R.Unit.F;
  auto &Models = *FAM.getCachedResult<polly::ScopInfoAnalysis>(F);
  if (!Turns)
    Turns.emplace(Known, Real, Detected{R.Parent->Id, F, FAM, Models.SD},
                  Models);
  Turns->stepBegins(scopOf(R));
  Ast.clear();
  if (pollyNameOf(R.Slot->Class) != "polly-codegen")
    return;
  Ast = Known.astOf(Real, [&]() -> polly::IslAstInfo & {
    polly::ScopStandardAnalysisResults Results{
        Models.DT, Models,       Models.SE,
        Models.LI, Models.SD.RI, FAM.getResult<TargetIRAnalysis>(F)};
    return scopManager(FAM).getResult<polly::IslAstAnalysis>(scopOf(R),
                                                             Results);
  });
}

void ScopWatch::runBegins(Run &R, const ChangeSet &) {
  if (isScopPass(R))
    scopPassBegins(R);
  else if (R.Unit.Level == Level::Function && detects(R.Slot->Class))
    survey(R);
}

void ScopWatch::runEnds(Run &R, const ChangeSet &) {
  if (isScopPass(R)) {
    Turns->stepEnds({R.Id, R.Slot->Name, /*Nanos=*/0, /*Generated=*/R.Changed,
                     /*ComputedDependences=*/false, Ast},
                    scopOf(R));
  } else if (Turns) {
    Turns->finish();
    Turns.reset();
  }
}

void passlens::watchPolly(Tracer &Trace, Session &S, Managers *Real) {
  Trace.observe(std::make_unique<ScopWatch>(Trace, S, Real));
}

#endif
