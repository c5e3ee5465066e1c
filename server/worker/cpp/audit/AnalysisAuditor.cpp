// Decides which cached analyses to verify after each pass run.

#include "audit/AnalysisAuditor.h"
#include "audit/CFGSentinelAnalysis.h"
#include "audit/DescribeChange.h"
#include "audit/VerifyAnalyses.h"
#include "audit/VerifyLoopForms.h"
#include "compat/Polly.h"
#include "process/Crash.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/DDG.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/IVUsers.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/RegionInfo.h"

using namespace passlens;

void AnalysisAuditor::runBegins(const PassRun &R) {
  if (R.Pass->isLoopAdaptor()) {
    InLoops.reset();
    MemoryVerifier = {};
  }
  if (R.Unit.Level == Level::Module && !R.Pass->IsAdaptor)
    for (Function &F : Trace.M)
      if (!F.isDeclaration())
        CFGSentinelAnalysis::arm(Env.FAM, F);
  for (Function *F : R.Unit.functions())
    CFGSentinelAnalysis::arm(Env.FAM, *F);
  if (!R.Unit.L || InLoops)
    return;
  // The adaptor's own passes may have been skipped, and some loops, such as
  // those behind an indirectbr, cannot be simplified.
  InLoops = LoopAdaptorState();
  runSafely([&] {
    const LoopInfo &LI = *cached<LoopAnalysis>(*R.Unit.F);
    const DominatorTree &DT = *cached<DominatorTreeAnalysis>(*R.Unit.F);
    InLoops->Lcssa = findLcssaViolations(DT, LI).empty();
    for (const Loop *L : LI.getLoopsInPreorder())
      if (!L->isLoopSimplifyForm())
        InLoops->Unsimplified.insert(L);
  });
}

void AnalysisAuditor::runEnds(const PassRun &R, const ChangeSet &Own) {
  if (R.Unit.L && R.Parent && R.Parent->Pass->UsesMemorySSA &&
      !R.PA->getChecker<MemorySSAAnalysis>().preserved()) {
    Problem P{"memoryssa_not_preserved", "", R.Unit.F, {}, {"memoryssa"}};
    if (!R.UnitDeleted)
      P.Sites.push_back(R.Unit.L->getHeader());
    if (!Findings.FatalFinding)
      Findings.FatalFinding = Findings.report(R.Id, P);
  }

  for (const Change &C : Own.Changes)
    if (C.F && R.ownsChanges())
      auditFunction(R, *C.F, &C);
  // A pass can also corrupt a cached result without changing the IR.
  if (R.Pass->IsPlugin && Own.Changes.empty() && R.Unit.F)
    auditFunction(R, *R.Unit.F, nullptr);

  // Results that loop passes do not use may be stale until the adaptor ends.
  if (R.Pass->isLoopAdaptor() && R.Changed && !Findings.isInvalid(R.Unit.F) &&
      InLoops && R.LastChanger) {
    IRFingerprint After;
    After.compute(*R.Unit.F);
    After.computeLabels();
    Change Whole{R.Unit.F, std::move(InLoops->BeforeCFGChange), &After,
                 Extent::Structural};
    FunctionAudit S{R,
                    InLoops->FirstCFGChanger ? &Whole : nullptr,
                    {*R.Unit.F, Library},
                    InLoops->FirstCFGChanger.has_value()};
    auditOtherAnalyses(S, InLoops->FirstCFGChanger.value_or(*R.LastChanger));
  }
  auditCallGraphs(R, Own);
  auditPluginResults(R, Own);
  AuditMore(*this, R);
}

/// Returns whether LLVM has already invalidated what R did not preserve in F.
static bool isInvalidationDone(const PassRun &R, const Function &F) {
  if (R.Nodes.empty() ||
      R.PA->allAnalysesInSetPreserved<AllAnalysesOn<Function>>())
    return true;
  return !R.UnitDeleted && is_contained(R.Unit.functions(), &F);
}

void AnalysisAuditor::auditPluginResults(const PassRun &R,
                                         const ChangeSet &Own) {
  if (PluginRegistry::get().Analyses.empty() || !R.Changed || R.UnitDeleted ||
      R.Unit.Level > Level::Loop || Findings.isInvalid(R.Unit.F))
    return;
  // A unit's results may be stale until a pass run on that unit ends. The last
  // nested pass that changed the IR is then blamed.
  PluginAuditor.audit(R, R.LastChanger.value_or(R.Id), R.Unit);
  if (R.Unit.L)
    return;
  for (const Change &C : Own.Changes) {
    if (!C.F || C.F->isDeclaration() || !R.ownsChanges() ||
        Findings.isInvalid(C.F) || !isInvalidationDone(R, *C.F))
      continue;
    if (C.F != R.Unit.F)
      PluginAuditor.audit(R, R.Id, IRUnit::of(*C.F));
    auto *LI = cached<LoopAnalysis>(*C.F);
    if (LI && !Findings.isStale("loops", C.F))
      for (Loop *L : LI->getLoopsInPreorder())
        PluginAuditor.audit(R, R.Id, IRUnit::of(*L));
  }
}

void AnalysisAuditor::auditFunction(const PassRun &R, Function &F,
                                    const Change *C) {
  // Under other adaptors, such as Polly's, results that a pass does not
  // preserve may be stale until the adaptor ends.
  bool MayBeStale =
      R.Unit.Level > Level::Loop &&
      (R.Unit.Level != Level::Other || !R.Preserved->Invalidated.empty());
  if (F.isDeclaration() || Findings.isInvalid(&F) || MayBeStale ||
      !isInvalidationDone(R, F))
    return;
  FunctionAudit S{R,
                  C,
                  {F, Library, C ? C->InBlocks : nullptr},
                  R.Pass->IsPlugin || C->touchesCFG() ||
                      C->Before.Items.size() < 2};
  auditLoopStandardAnalyses(S);
  if (!R.Unit.L)
    auditOtherAnalyses(S, R.Id);
  if (!C)
    return;
  auditPreservedCFG(S);
  auditLoopForms(S);
  if (!R.Unit.L || !C->touchesCFG() || !InLoops)
    return;
  InLoops->LastCFGChanger = R.Id;
  if (!InLoops->FirstCFGChanger) {
    InLoops->FirstCFGChanger = R.Id;
    InLoops->BeforeCFGChange = C->Before;
  }
}

/// Verifies the results that even a loop pass must keep up to date.
void AnalysisAuditor::auditLoopStandardAnalyses(FunctionAudit &S) {
  Function &F = S.Now.F;
  auto Verify = [&](StringRef Name, function_ref<MaybeMismatch()> Check) {
    return Findings.verifyResult(S.R.Id, F, Name, Check);
  };
  auto *DT = cached<DominatorTreeAnalysis>(F);
  auto *LI = cached<LoopAnalysis>(F);
  if (DT && S.CFGMayDiffer)
    Verify("domtree", [&] { return findMismatch(*DT, S.Now); });
  if (LI && S.CFGMayDiffer)
    Verify("loops", [&] { return findMismatch(*LI, S.Now); });
  if (S.C && S.C->Extent == Extent::Detail && !S.R.Pass->IsPlugin)
    return;

  // A MemorySSA that was not preserved has its own finding already.
  auto *Memory = cached<MemorySSAAnalysis>(F);
  if (Memory && (!S.R.Unit.L ||
                 (S.R.Parent->Pass->UsesMemorySSA && !Findings.FatalFinding)))
    Verify("memoryssa", [&] {
      bool KnowsCallees = Env.MAM.getCachedResult<GlobalsAA>(*F.getParent());
      return S.C && S.C->InBlocks
                 ? MemoryVerifier.findMismatch(Memory->getMSSA(), S.Now,
                                               KnowsCallees, *S.C->InBlocks)
                 : findMismatch(Memory->getMSSA(), S.Now, KnowsCallees);
    });
  if (!LI || Findings.isStale("loops", &F))
    return;
  if (auto *SE = cached<ScalarEvolutionAnalysis>(F))
    Verify("scalar-evolution", [&] {
      return findMismatch(*SE, *LI, S.Now, S.C, S.R.Pass->IsPlugin);
    });
  if (S.C)
    auditLoopResults(S, *LI);
}

void AnalysisAuditor::auditOtherAnalyses(FunctionAudit &S, unsigned Culprit) {
  Function &F = S.Now.F;
  auto Verify = [&](StringRef Name, function_ref<MaybeMismatch()> Check) {
    return Findings.verifyResult(Culprit, F, Name, Check);
  };
  if (auto *PDT = cached<PostDominatorTreeAnalysis>(F); PDT && S.CFGMayDiffer)
    Verify("postdomtree", [&] { return findMismatch(*PDT, S.Now); });
  // Polly's detection adds regions of its own to the cached tree.
  if (auto *RI = cached<RegionInfoAnalysis>(F);
      RI && S.CFGMayDiffer && !compat::hasCachedScopDetection(Env.FAM, F))
    Verify("regions", [&] { return findMismatch(*RI, S.Now); });

  const PassInstance &Pass = *S.R.Pass;
  // Older loop adaptors preserve a profile's probabilities on purpose.
  bool PreservedOnPurpose = Pass.isLoopAdaptor() && F.hasProfileData();
  if (auto *BPI = cached<BranchProbabilityAnalysis>(F);
      BPI && S.C && !PreservedOnPurpose)
    Verify("branch-prob",
           [&] { return findMismatch(*BPI, S.Now, *S.C, Pass.IsPlugin); });
  if (auto *Memory = cached<MemorySSAAnalysis>(F);
      Memory && Pass.isLoopAdaptor() && !Pass.UsesMemorySSA)
    Verify("memoryssa",
           [&] { return findMismatch(Memory->getMSSA(), S.Now, true); });
}

void AnalysisAuditor::auditLoopResults(FunctionAudit &S, LoopInfo &LI) {
  if (Env.LAM.empty() || !(CacheTracker.hasComputed(DDGAnalysis::name()) ||
                           CacheTracker.hasComputed(IVUsersAnalysis::name())))
    return;
  for (Loop *L : LI.getLoopsInPreorder()) {
    // LLVM invalidates only the results of the loop that the pass ran on.
    auto Stays = [&](StringRef Name) {
      return L != S.R.Unit.L || S.R.UnitDeleted ||
             S.R.Preserved->preserves(Name);
    };
    if (auto *Graph = Env.LAM.getCachedResult<DDGAnalysis>(*L);
        Graph && Stays("ddg"))
      Findings.verifyResult(S.R.Id, &S.Now.F, "ddg", L,
                            [&] { return findMismatch(**Graph, *L); });
    if (auto *Users = Env.LAM.getCachedResult<IVUsersAnalysis>(*L);
        Users && Stays("iv-users"))
      Findings.verifyResult(S.R.Id, &S.Now.F, "iv-users", L, [&] {
        return findMismatch(*Users, LI, S.Now, *S.C);
      });
  }
}

void AnalysisAuditor::auditPreservedCFG(FunctionAudit &S) {
  const PreservedSet &V = *S.R.Preserved;
  Function &F = S.Now.F;
  if (!V.PreservesCFG || V.PreservesAll || !S.C->touchesCFG() ||
      !CFGSentinelAnalysis::survived(Env.FAM, F))
    return;
  Problem P{"cfg_wrongly_preserved", "", &F};
  for (auto [Name, IsCached] :
       {std::pair<StringRef, bool>("domtree", cached<DominatorTreeAnalysis>(F)),
        {"postdomtree", cached<PostDominatorTreeAnalysis>(F)},
        {"loops", cached<LoopAnalysis>(F)}}) {
    if (Findings.isStale(Name, &F))
      return;
    if (!IsCached && V.preserves(Name))
      P.Analyses.push_back(Name);
  }
  MaybeMismatch M = P.Analyses.empty() ? std::nullopt : describeCFGChange(*S.C);
  if (!M)
    return;
  P.Detail = M->Detail;
  P.Sites = M->Sites;
  Findings.report(S.R.Id, P);
}

void AnalysisAuditor::auditLoopForms(FunctionAudit &S) {
  Function &F = S.Now.F;
  bool IsLoopPass = S.R.Unit.L && InLoops;
  if (!IsLoopPass && S.R.Pass->Class != "LCSSAPass")
    return;
  auto *DT = cached<DominatorTreeAnalysis>(F);
  auto *LI = cached<LoopAnalysis>(F);
  if (!DT || !LI || Findings.isStale("domtree", &F) ||
      Findings.isStale("loops", &F)) {
    DT = &S.Now.domTree();
    LI = &S.Now.loops();
  }

  std::vector<Problem> Problems;
  const BlockChange *InBlocks = S.C->InBlocks;
  if (!IsLoopPass ||
      (InLoops->Lcssa &&
       (!InBlocks || hasLcssaViolation(InBlocks->Blocks, *DT, *LI))))
    Problems = findLcssaViolations(*DT, *LI);
  if (IsLoopPass) {
    InLoops->Lcssa &= Problems.empty();
    // A new loop may be a copy of one that could not be simplified.
    if (S.C->touchesCFG() && InLoops->Unsimplified.empty())
      for (const Loop *L : LI->getLoopsInPreorder())
        if (std::optional<Problem> P = findLoopFormViolation(*L)) {
          InLoops->Unsimplified.insert(L);
          if (S.R.UnitDeleted || L->getHeader() != S.R.Unit.L->getHeader())
            P->Kind = "other_loop_form";
          Problems.push_back(std::move(*P));
        }
  }
  if (!Findings.hasInheritedFault())
    Findings.report(S.R.Id, Problems);
}

void AnalysisAuditor::auditCallGraphs(const PassRun &R, const ChangeSet &Own) {
  Module *M = &Trace.M;
  auto *Eager = Env.MAM.getCachedResult<CallGraphAnalysis>(*M);
  auto *Lazy = Env.MAM.getCachedResult<LazyCallGraphAnalysis>(*M);
  for (const Change &C : Own.Changes)
    if (C.F && C.Extent == Extent::Structural && (Eager || Lazy))
      LastChangers[C.F] = R.Id;
  // Function passes leave it to their adaptor to update the call graphs.
  if (R.Unit.F)
    return;

  if (Eager && R.Unit.Level == Level::Module && R.Changed) {
    unsigned Culprit = R.FirstChanger.value_or(R.Id);
    Findings.verifyResult(Culprit, nullptr, "callgraph", M,
                          [&] { return findMismatch(*Eager, *M); });
  }
  if (Lazy && !R.UnitDeleted)
    for (auto [F, Culprit] : LastChangers)
      if (Trace.Tracker.knows(F) && !Findings.isInvalid(F))
        Findings.verifyResult(Culprit, nullptr, "lcg", M,
                              [&, F = F] { return findMismatch(*Lazy, *F); });
  LastChangers.clear();
}

void AnalysisAuditor::loopNestPassed(const PassRun &R, const LoopNest &Nest) {
  auto *LI = cached<LoopAnalysis>(*R.Unit.F);
  if (!LI || !R.Parent->LastChanger)
    return;
  MaybeMismatch M;
  if (std::optional<std::string> Crash =
          catchCrash([&] { M = findMismatch(Nest, *LI); }))
    Findings.auditFailed(R.Id, "loop-nest", *Crash);
  if (!M || Findings.hasInheritedFault() ||
      std::exchange(InLoops->StaleNest, &Nest) == &Nest)
    return;
  std::optional<unsigned> Finding = Findings.report(
      InLoops->LastCFGChanger.value_or(*R.Parent->LastChanger),
      Problem{"stale_analysis", M->Detail, R.Unit.F, M->Sites, {"loop-nest"}});
  Self.Crash->CausedByFinding = Finding ? *Finding + 1 : 0;
}
