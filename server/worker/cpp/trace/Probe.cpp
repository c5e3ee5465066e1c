#include "trace/Probe.h"
#include "process/Death.h"
#include "trace/Statistics.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace passlens;

static constexpr StringLiteral OneLoop = R"(
define void @probe(i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %exit
exit:
  ret void
})";

Probe &Probe::get() {
  static Probe &Instance = *new Probe;
  return Instance;
}

/// These need a target machine, a collector or a file, or belong to the
/// plumbing between analysis managers.
static bool canBeProbed(StringRef Name) {
  return !Name.contains("AnalysisManagerProxy<") &&
         !is_contained({"bb-sections-profile-reader", "collector-metadata",
                        "ctx-prof-analysis", "gc-function", "ir2vec",
                        "ir2vec-vocab", "machine-function-info",
                        "pass-instrumentation"},
                       Name) &&
         !Name.starts_with("dxil-");
}

template <typename IRUnitT, typename... ExtraT>
void Probe::fill(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
                 std::remove_reference_t<ExtraT> &...Extra) {
  compat::AnalysisCache Cache(AM);
  // A plugin's analysis may not expect this module.
  for (compat::AnalysisId Analysis : Cache.registered())
    if (canBeProbed(Own->nameOfClass(Analysis.Class)) &&
        !survives([&] { Cache.compute(Analysis.Key, IR, Extra...); }))
      Cache.forgetUnfinished(Analysis.Key, IR);
}

Probe::Probe() {
  // A statistic that is first raised while none is collected is never listed.
  CollectStatistics Counting;
  S.Context = std::make_unique<LLVMContext>();
  S.Context->setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *, void *) {});
  SMDiagnostic Unused;
  S.M = parseAssemblyString(OneLoop, Unused, *S.Context);
  F = &*S.M->begin();
  Own.emplace(S);
  Own->registerAnalyses();

  FunctionAnalysisManager &FAM = Own->FAM;
  fill(Own->MAM, *S.M);
  fill(FAM, *F);
  LI = &FAM.getResult<LoopAnalysis>(*F);
  auto &Standard =
      *new LoopStandardAnalysisResults(compat::loopResults(FAM, *F));
  fill(Own->LAM, **LI->begin(), Standard);

  // Some names, such as `verify`, stand at several levels.
  StringSet<> Listed;
  OfFunctions = list(FAM, *F, Listed);
  OfLoops = list(Own->LAM, **LI->begin(), Listed);
  OfModules = list(Own->MAM, *S.M, Listed);
  ResetStatistics();
}

template <typename IRUnitT, typename... ExtraT>
Probe::Roster Probe::list(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
                          StringSet<> &Listed) {
  Roster R;
  for (auto [Key, Class] : compat::AnalysisCache(AM).cached(&IR)) {
    StringRef Name = Own->nameOfClass(Class);
    R.AllKept[Key] = false;
    if (!canBeProbed(Name))
      R.Unasked[Key] = false;
    else if (Listed.insert(Name).second)
      R.Analyses.emplace_back(Name, Key);
  }
  sort(R.Analyses, less_first());
  return R;
}

template <typename IRUnitT, typename... ExtraT>
void Probe::ask(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
                const Roster &R, const PreservedAnalyses &PA, bool ProxyLost,
                std::vector<Judgement> &All) {
  compat::AnalysisCache Cache(AM);
  bool KeepsAll = PA.allAnalysesInSetPreserved<AllAnalysesOn<IRUnitT>>();
  compat::Decisions Actual = R.Unasked, Supposed = R.AllKept;
  auto IsLost = [&](AnalysisKey *Key) {
    return !KeepsAll && Cache.isInvalidated(Key, IR, PA, Actual);
  };
  // Whether it would be lost if no other analysis were, but for Lost.
  auto WouldBeLost = [&](AnalysisKey *Key, AnalysisKey *Lost) {
    Supposed[Lost] = true;
    bool Answer = Cache.askResult(Key, IR, PA, Supposed);
    Supposed[Lost] = false;
    return Answer;
  };
  auto Judge = [&](StringRef Name, AnalysisKey *Key) -> Judgement {
    if (ProxyLost)
      return {Judgement::WithProxy, Name, ""};
    if (!IsLost(Key))
      return {Judgement::Kept, Name, ""};
    if (!WouldBeLost(Key, Key))
      for (auto [OtherName, Other] : R.Analyses)
        if (IsLost(Other) && WouldBeLost(Key, Other))
          return {Judgement::Dependency, Name, OtherName};
    return {Judgement::NotClaimed, Name, ""};
  };
  for (auto [Name, Key] : R.Analyses)
    All.push_back(Judge(Name, Key));
}

std::vector<Judgement> Probe::judge(const PreservedAnalyses &PA, Level L) {
  bool FunctionsLost = L == Level::Module &&
                       !PA.allAnalysesInSetPreserved<AllAnalysesOn<Module>>() &&
                       compat::clearsFunctionAnalyses(Own->MAM, *S.M, PA);
  bool LoopsLost = L < Level::LoopNest &&
                   !PA.allAnalysesInSetPreserved<AllAnalysesOn<Function>>() &&
                   compat::clearsLoopAnalyses(Own->FAM, *F, PA);

  std::vector<Judgement> All;
  ask(Own->FAM, *F, OfFunctions, PA, FunctionsLost, All);
  // Outer levels reach loop analyses only by way of their function.
  bool LoopsUntouched = L < Level::LoopNest &&
                        PA.allAnalysesInSetPreserved<AllAnalysesOn<Function>>();
  ask(Own->LAM, **LI->begin(), OfLoops,
      LoopsUntouched ? PreservedAnalyses::all() : PA,
      FunctionsLost || LoopsLost, All);
  if (L == Level::Module)
    ask(Own->MAM, *S.M, OfModules, PA, /*ProxyLost=*/false, All);
  return All;
}
