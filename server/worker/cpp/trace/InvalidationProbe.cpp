// Asks the analyses of a tiny module whether they would be invalidated.

#include "trace/InvalidationProbe.h"
#include "process/Crash.h"
#include "trace/Statistics.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/AsmParser/Parser.h"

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

InvalidationProbe &InvalidationProbe::get() {
  static InvalidationProbe &Instance = *new InvalidationProbe;
  return Instance;
}

/// The excluded analyses need a target machine, a collector or a file, or only
/// connect analysis managers.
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
void InvalidationProbe::fill(AnalysisManager<IRUnitT, ExtraT...> &AM,
                             IRUnitT &IR,
                             std::remove_reference_t<ExtraT> &...Extra) {
  compat::AnalysisCache Cache(AM);
  // A plugin's analysis may not expect this module.
  for (compat::AnalysisId Analysis : Cache.registered())
    if (canBeProbed(Own.nameOfClass(Analysis.Class)) &&
        !runSafely([&] { Cache.compute(Analysis.Key, IR, Extra...); }))
      Cache.forgetUnfinished(Analysis.Key, IR);
}

InvalidationProbe::InvalidationProbe() {
  // LLVM never lists a statistic that is first raised while collection is off.
  CollectStatistics Counting;
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  SMDiagnostic Unused;
  M = parseAssemblyString(OneLoop, Unused, Context);
  F = &*M->begin();

  Own.registerAnalyses();

  FunctionAnalysisManager &FAM = Own.FAM;
  fill(Own.MAM, *M);
  fill(FAM, *F);
  LI = &FAM.getResult<LoopAnalysis>(*F);
  auto &Standard =
      *new LoopStandardAnalysisResults(compat::loopResults(FAM, *F));
  fill(Own.LAM, **LI->begin(), Standard);

  // Some names, such as `verify`, exist at several levels.
  StringSet<> Listed;
  OfFunctions = list(FAM, *F, Listed);
  OfLoops = list(Own.LAM, **LI->begin(), Listed);
  OfModules = list(Own.MAM, *M, Listed);
  ResetStatistics();
}

template <typename IRUnitT, typename... ExtraT>
InvalidationProbe::CachedResults
InvalidationProbe::list(AnalysisManager<IRUnitT, ExtraT...> &AM, IRUnitT &IR,
                        StringSet<> &Listed) {
  CachedResults R;
  for (auto [Key, Class] : compat::AnalysisCache(AM).cached(&IR)) {
    StringRef Name = Own.nameOfClass(Class);
    R.AllPreserved[Key] = false;
    if (!canBeProbed(Name))
      R.Unasked[Key] = false;
    else if (Listed.insert(Name).second)
      R.Analyses.emplace_back(Name, Key);
  }
  sort(R.Analyses, less_first());
  return R;
}

template <typename IRUnitT, typename... ExtraT>
void InvalidationProbe::ask(AnalysisManager<IRUnitT, ExtraT...> &AM,
                            IRUnitT &IR, const CachedResults &R,
                            const PreservedAnalyses &PA, bool ProxyInvalidated,
                            std::vector<ProbeResult> &All) {
  compat::AnalysisCache Cache(AM);
  bool KeepsAll = PA.allAnalysesInSetPreserved<AllAnalysesOn<IRUnitT>>();
  compat::InvalidationMap Actual = R.Unasked, Supposed = R.AllPreserved;
  auto IsInvalidated = [&](AnalysisKey *Key) {
    return !KeepsAll && Cache.isInvalidated(Key, IR, PA, Actual);
  };
  // Asks whether Key would be invalidated if only Invalidated were.
  auto WouldBeInvalidated = [&](AnalysisKey *Key, AnalysisKey *Invalidated) {
    Supposed[Invalidated] = true;
    bool Answer = Cache.askResult(Key, IR, PA, Supposed);
    Supposed[Invalidated] = false;
    return Answer;
  };
  auto Classify = [&](StringRef Name, AnalysisKey *Key) -> ProbeResult {
    if (ProxyInvalidated)
      return {ProbeResult::WithProxy, Name, ""};
    if (!IsInvalidated(Key))
      return {ProbeResult::Preserved, Name, ""};
    if (!WouldBeInvalidated(Key, Key))
      for (auto [OtherName, Other] : R.Analyses)
        if (IsInvalidated(Other) && WouldBeInvalidated(Key, Other))
          return {ProbeResult::Dependency, Name, OtherName};
    return {ProbeResult::NotPreserved, Name, ""};
  };
  for (auto [Name, Key] : R.Analyses)
    All.push_back(Classify(Name, Key));
}

std::vector<ProbeResult> InvalidationProbe::probe(const PreservedAnalyses &PA,
                                                  Level L) {
  bool FunctionsCleared =
      L == Level::Module &&
      !PA.allAnalysesInSetPreserved<AllAnalysesOn<Module>>() &&
      compat::clearsFunctionAnalyses(Own.MAM, *M, PA);
  bool LoopsCleared =
      L < Level::LoopNest &&
      !PA.allAnalysesInSetPreserved<AllAnalysesOn<Function>>() &&
      compat::clearsLoopAnalyses(Own.FAM, *F, PA);

  std::vector<ProbeResult> All;
  ask(Own.FAM, *F, OfFunctions, PA, FunctionsCleared, All);
  // Outer levels reach loop analyses only by way of their function.
  bool LoopsUntouched = L < Level::LoopNest &&
                        PA.allAnalysesInSetPreserved<AllAnalysesOn<Function>>();
  ask(Own.LAM, **LI->begin(), OfLoops,
      LoopsUntouched ? PreservedAnalyses::all() : PA,
      FunctionsCleared || LoopsCleared, All);
  if (L == Level::Module)
    ask(Own.MAM, *M, OfModules, PA, /*ProxyLost=*/false, All);
  return All;
}
