// Verifies Polly's cached analyses, up to LLVM 21. Later versions cache none.

#include "compat/Polly.h"
#include "polly/Polly.h"

#ifdef PASSLENS_SCOP_PASSES

#include "passes/PollyPasses.h"
#include "polly/ScopPass.h"

using namespace passlens;

static MaybeMismatch verifyDetection(FunctionAnalysisManager &FAM,
                                     RecomputedAnalyses &Now) {
  Function &F = Now.F;
  const auto *SD = FAM.getCachedResult<polly::ScopAnalysis>(F);
  if (!SD)
    return std::nullopt;
  // ScopDetection has no invalidate(), so it survives the results it refers to.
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
                      ", which was invalidated"};
  for (const Region *R : *SD)
    if (!Now.isLive(R->getEntry()) ||
        (R->getExit() && !Now.isLive(R->getExit())))
      return Mismatch{
          "still has a SCoP from " + Now.describe(R->getEntry()) + " to " +
          (R->getExit() ? Now.describe(R->getExit()) : "the return")};
  return std::nullopt;
}

static MaybeMismatch verifyModels(FunctionAnalysisManager &FAM,
                                  RecomputedAnalyses &Now) {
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

/// Returns whether R is the last pass on a SCoP whose code has been generated.
static bool isLastAfterCodeGen(const PassRun &R) {
  if (!R.Parent || pollyNameOf(R.Parent->Pass->Class) != "scop")
    return false;
  unsigned Passes = R.Parent->Pass->NumLeaves;
  return (R.Id - R.Parent->Id) % Passes == 0 && R.Parent->LastChanger &&
         *R.Parent->LastChanger + Passes > R.Id;
}

void passlens::auditPolly(AnalysisAuditor &Audit, const PassRun &R) {
  FunctionAnalysisManager &FAM = Audit.Env.FAM;
  // The adaptor now frees the SCoP. Whether its cached results are ever cleared
  // depends on the allocator.
  if (isLastAfterCodeGen(R))
    for (auto [Scop, Class] : compat::cachedOnScops(FAM))
      if (StringRef Name = pollyNameOf(Class);
          !Name.empty() && Scop == R.Unit.Key)
        Audit.Findings.verifyResult(R.Parent->Id, R.Unit.F, Name, Scop, [&] {
          return Mismatch{"outlives the SCoP " + R.Unit.Name.str().str() +
                          ", which the adaptor frees after code generation"};
        });
  if (R.Unit.Level != Level::Function || Audit.Findings.isInvalid(R.Unit.F))
    return;
  Function &F = *R.Unit.F;
  RecomputedAnalyses Now(F, Audit.Library);
  if (Audit.Findings.verifyResult(R.Id, &F, "polly-detect", &F,
                                  [&] { return verifyDetection(FAM, Now); }))
    Audit.Findings.verifyResult(R.Id, &F, "polly-function-scops", &F,
                                [&] { return verifyModels(FAM, Now); });
  if (pollyNameOf(R.Pass->Class) != "scop")
    return;
  for (auto [Scop, Class] : compat::cachedOnScops(FAM))
    if (StringRef Name = pollyNameOf(Class); !Name.empty())
      Audit.Findings.verifyResult(R.Id, &F, Name, Scop, [] {
        return Mismatch{"is still cached after the adaptor ended, for a SCoP "
                        "that has been freed"};
      });
}

#else
void passlens::auditPolly(AnalysisAuditor &, const PassRun &) {}
#endif
