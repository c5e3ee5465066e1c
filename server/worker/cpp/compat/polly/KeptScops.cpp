// Polly's cached analyses, up to LLVM 21. Later it caches none.

#include "compat/polly/Design.h"

#ifdef PASSLENS_SCOP_PASSES

#include "compat/polly/ScopManager.h"

using namespace passlens;

std::vector<std::pair<const void *, StringRef>>
passlens::cachedOnScops(FunctionAnalysisManager &FAM) {
  polly::ScopAnalysisManager &AM = scopManager(FAM);
  std::vector<std::pair<const void *, StringRef>> Cached;
  for (const auto &[S, Results] : AM.AnalysisResultLists)
    for (const auto &Result : Results)
      Cached.emplace_back(S, AM.lookUpPass(Result.first).name());
  return Cached;
}

bool passlens::hasDetection(FunctionAnalysisManager &FAM, Function &F) {
  return FAM.getCachedResult<polly::ScopAnalysis>(F);
}

MaybeMismatch passlens::checkDetection(FunctionAnalysisManager &FAM,
                                       Fresh &Now) {
  Function &F = Now.F;
  const auto *SD = FAM.getCachedResult<polly::ScopAnalysis>(F);
  if (!SD)
    return std::nullopt;
  // It has no invalidate() that would take it away with these.
  for (auto [Name, IsCached] :
       {std::pair<StringRef, bool>(
            "domtree",
            &SD->DT == FAM.getCachedResult<DominatorTreeAnalysis>(F)),
        {"loops", &SD->LI == FAM.getCachedResult<LoopAnalysis>(F)},
        {"regions", &SD->RI == FAM.getCachedResult<RegionInfoAnalysis>(F)},
        {"scalar-evolution",
         &SD->SE == FAM.getCachedResult<ScalarEvolutionAnalysis>(F)}})
    if (!IsCached)
      return Mismatch{"still refers to the result of " + Name.str() +
                      ", which was dropped"};
  for (const Region *R : *SD)
    if (!Now.isLive(R->getEntry()) ||
        (R->getExit() && !Now.isLive(R->getExit())))
      return Mismatch{
          "still has a SCoP from " + Now.mention(R->getEntry()) + " to " +
          (R->getExit() ? Now.mention(R->getExit()) : "the return")};
  return std::nullopt;
}

MaybeMismatch passlens::checkModels(FunctionAnalysisManager &FAM, Fresh &Now) {
  auto *Models = FAM.getCachedResult<polly::ScopInfoAnalysis>(Now.F);
  if (!Models)
    return std::nullopt;
  SmallPtrSet<const Instruction *, 32> Live;
  for (const BasicBlock &BB : Now.F)
    for (const Instruction &I : BB)
      Live.insert(&I);
  for (const auto &Entry : *Models)
    for (const polly::ScopStmt &Statement : *Entry.second) {
      std::string Lead = "still has the statement " + Statement.BaseName;
      if (Statement.isBlockStmt() && !Now.isLive(Statement.getBasicBlock()))
        return Mismatch{Lead + " for a deleted block"};
      for (const Instruction *I : Statement.Instructions)
        if (!Live.count(I))
          return Mismatch{Lead + " with a deleted instruction"};
    }
  return std::nullopt;
}

#endif
