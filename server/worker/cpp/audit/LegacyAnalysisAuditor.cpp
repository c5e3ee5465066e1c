// Verifies the cached results of the legacy pass manager after each pass run.

#include "audit/LegacyAnalysisAuditor.h"
#include "audit/VerifyAnalyses.h"
#include "audit/VerifyLoopForms.h"
#include "audit/VerifyMemorySSA.h"
#include "process/Crash.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Transforms/Utils.h"

using namespace passlens;

template <typename WrapperT>
static WrapperT *preservedResult(const PassRun &R) {
  return static_cast<WrapperT *>(R.LegacyResults->lookup(&WrapperT::ID));
}

void LegacyAnalysisAuditor::runBegins(const PassRun &R) {
  WasSimplified = false;
  if (R.Unit.L)
    runSafely([&] { WasSimplified = R.Unit.L->isLoopSimplifyForm(); });
}

void LegacyAnalysisAuditor::runEnds(const PassRun &R, const ChangeSet &Own) {
  Function *F = R.Unit.F;
  if (!F)
    return;
  for (auto [Name, Id] :
       std::initializer_list<std::pair<StringRef, AnalysisID>>{
           {"domtree", &DominatorTreeWrapperPass::ID},
           {"postdomtree", &PostDominatorTreeWrapperPass::ID},
           {"loops", &LoopInfoWrapperPass::ID},
           {"memoryssa", &MemorySSAWrapperPass::ID},
           {"scalar-evolution", &ScalarEvolutionWrapperPass::ID}})
    if (!R.LegacyResults->count(Id))
      Findings.markInvalidated(Name, F);
  // A change that the pass did not report has a finding of its own.
  if (!R.ownsChanges() || !R.ReportedChange || F->isDeclaration() ||
      Findings.isInvalid(F))
    return;
  for (const Change &C : Own.Changes)
    if (C.F == F) {
      RecomputedAnalyses Now(*F, Library, C.InBlocks);
      auditAnalyses(R, C, Now);
      auditLoopForms(R, C, Now);
    }
}

void LegacyAnalysisAuditor::auditAnalyses(const PassRun &R, const Change &C,
                                          RecomputedAnalyses &Now) {
  auto Verify = [&](StringRef Name, function_ref<MaybeMismatch()> Check) {
    return Findings.verifyResult(R.Id, *C.F, Name, Check);
  };
  auto *Loops = preservedResult<LoopInfoWrapperPass>(R);
  if (C.touchesCFG()) {
    if (auto *P = preservedResult<DominatorTreeWrapperPass>(R))
      Verify("domtree", [&] { return findMismatch(P->getDomTree(), Now); });
    if (auto *P = preservedResult<PostDominatorTreeWrapperPass>(R))
      Verify("postdomtree",
             [&] { return findMismatch(P->getPostDomTree(), Now); });
    if (Loops)
      Verify("loops", [&] { return findMismatch(Loops->getLoopInfo(), Now); });
  }
  if (C.Extent == Extent::Detail)
    return;
  if (auto *P = preservedResult<MemorySSAWrapperPass>(R))
    Verify("memoryssa", [&] {
      return findMismatch(P->getMSSA(), Now, /*KnowsCallees=*/true);
    });
  if (auto *P = preservedResult<ScalarEvolutionWrapperPass>(R);
      P && Loops && !Findings.isStale("loops", C.F))
    Verify("scalar-evolution", [&] {
      return findMismatch(P->getSE(), Loops->getLoopInfo(), Now, &C,
                          /*Strict=*/false);
    });
}

void LegacyAnalysisAuditor::auditLoopForms(const PassRun &R, const Change &C,
                                           RecomputedAnalyses &Now) {
  if (!R.Unit.L || Findings.hasInheritedFault())
    return;
  std::vector<Problem> Problems;
  if (R.LegacyResults->count(&LCSSAID) && !WithoutLcssa.count(&Now.F) &&
      (!C.InBlocks ||
       hasLcssaViolation(C.InBlocks->Blocks, Now.domTree(), Now.loops())))
    Problems = findLcssaViolations(Now.domTree(), Now.loops());
  if (!Problems.empty())
    WithoutLcssa.insert(&Now.F);
  if (R.LegacyResults->count(&LoopSimplifyID) && WasSimplified &&
      !R.UnitDeleted)
    if (const Loop *L = Now.loops().getLoopFor(R.Unit.L->getHeader());
        L && L->getHeader() == R.Unit.L->getHeader())
      if (std::optional<Problem> P = findLoopFormViolation(*L))
        Problems.push_back(std::move(*P));
  Findings.report(R.Id, Problems);
}
