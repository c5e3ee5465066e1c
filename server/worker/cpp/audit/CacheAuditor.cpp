#include "audit/CacheAuditor.h"
#include "audit/Canary.h"
#include "audit/Differences.h"
#include "audit/Kept.h"
#include "audit/Lcssa.h"
#include "polly/Polly.h"
#include "process/Death.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/DDG.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/IVUsers.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/RegionInfo.h"

using namespace passlens;

bool CacheAuditor::hold(unsigned Culprit, const Function *F, StringRef Analysis,
                        const void *UnitKey,
                        function_ref<MaybeMismatch()> Check) {
  if (Findings.isStale(Analysis, UnitKey))
    return false;
  MaybeMismatch M;
  if (std::optional<std::string> Crash = crashOf([&] { M = Check(); })) {
    Findings.auditFailed(Culprit, Analysis, *Crash);
    return false;
  }
  if (M)
    Findings.stale(Culprit, F, Analysis, UnitKey, std::move(*M));
  return !M;
}

void CacheAuditor::runBegins(const Run &R) {
  if (R.Slot->isLoopAdaptor())
    InLoops.reset();
  if (R.Unit.Level == Level::Module && !R.Slot->IsAdaptor)
    for (Function &F : Trace.M)
      if (!F.isDeclaration())
        Canary::plant(Real.FAM, F);
  for (Function *F : R.Unit.functions())
    Canary::plant(Real.FAM, *F);
  if (!R.Unit.L || InLoops)
    return;
  // The adaptor's own passes may have been skipped, and some loops, such as
  // those behind an indirectbr, cannot be simplified.
  InLoops = Forms();
  survives([&] {
    const LoopInfo &LI = *cached<LoopAnalysis>(*R.Unit.F);
    const DominatorTree &DT = *cached<DominatorTreeAnalysis>(*R.Unit.F);
    InLoops->Lcssa = findLcssaViolations(DT, LI).empty();
    for (const Loop *L : LI.getLoopsInPreorder())
      if (!L->isLoopSimplifyForm())
        InLoops->Unsimplified.insert(L);
  });
}

void CacheAuditor::runEnds(const Run &R, const ChangeSet &Own) {
  if (R.Unit.L && R.Parent && R.Parent->Slot->UsesMemorySSA &&
      !R.Claim->getChecker<MemorySSAAnalysis>().preserved()) {
    Problem P{"memoryssa_not_preserved", "", R.Unit.F, {}, {"memoryssa"}};
    if (!R.UnitGone)
      P.Subjects.push_back(R.Unit.L->getHeader());
    if (!Findings.Doom)
      Findings.Doom = Findings.report(R.Id, P);
  }

  for (const Change &C : Own.Changes)
    if (C.F && R.isAuthor())
      auditFunction(R, *C.F, &C);
  // A pass can also spoil a result and leave the IR alone.
  if (R.Slot->IsPlugin && Own.Changes.empty() && R.Unit.F)
    auditFunction(R, *R.Unit.F, nullptr);

  // Until now, the results that loop passes do not use were stale by right.
  if (R.Slot->isLoopAdaptor() && R.Changed && !Findings.isInvalid(R.Unit.F) &&
      InLoops && R.LastChanger) {
    Imprint After;
    After.take(*R.Unit.F);
    After.takeLabels();
    Change Whole{R.Unit.F, std::move(InLoops->BeforeRewiring), &After,
                 Extent::Shape};
    Scene S{R,
            InLoops->FirstRewirer ? &Whole : nullptr,
            {*R.Unit.F, Library},
            InLoops->FirstRewirer.has_value()};
    auditBeyondLoops(S, InLoops->FirstRewirer.value_or(*R.LastChanger));
  }
  auditCallGraphs(R, Own);
  auditPluginResults(R, Own);
  auditPolly(R);
}

/// Whether the run is the last on a SCoP for which code has been generated.
static bool isLastOnSpentScop(const Run &R) {
  if (!R.Parent || pollyNameOf(R.Parent->Slot->Class) != "scop")
    return false;
  unsigned Passes = R.Parent->Slot->Leaves;
  return (R.Id - R.Parent->Id) % Passes == 0 && R.Parent->LastChanger &&
         *R.Parent->LastChanger + Passes > R.Id;
}

void CacheAuditor::auditPolly(const Run &R) {
  // Whether such a result is ever cleared depends on the allocator.
  if (isLastOnSpentScop(R))
    for (auto [Scop, Class] : cachedOnScops(Real.FAM))
      if (StringRef Name = pollyNameOf(Class);
          !Name.empty() && Scop == R.Unit.Key)
        hold(R.Parent->Id, R.Unit.F, Name, Scop, [&] {
          return Mismatch{"outlives the SCoP " + R.Unit.Name.str().str() +
                          ", which the adaptor frees after code generation"};
        });
  if (R.Unit.Level != Level::Function || Findings.isInvalid(R.Unit.F))
    return;
  Function &F = *R.Unit.F;
  Fresh Now(F, Library);
  if (hold(R.Id, &F, "polly-detect", &F,
           [&] { return checkDetection(Real.FAM, Now); }))
    hold(R.Id, &F, "polly-function-scops", &F,
         [&] { return checkModels(Real.FAM, Now); });
  if (pollyNameOf(R.Slot->Class) != "scop")
    return;
  for (auto [Scop, Class] : cachedOnScops(Real.FAM))
    if (StringRef Name = pollyNameOf(Class); !Name.empty())
      hold(R.Id, &F, Name, Scop, [] {
        return Mismatch{"outlives the adaptor, filed under a SCoP that has "
                        "been freed"};
      });
}

/// Whether LLVM has applied the run's claim to the function's results by now.
static bool isSettled(const Run &R, const Function &F) {
  if (R.Nodes.empty() ||
      R.Claim->allAnalysesInSetPreserved<AllAnalysesOn<Function>>())
    return true;
  return !R.UnitGone && is_contained(R.Unit.functions(), &F);
}

void CacheAuditor::auditPluginResults(const Run &R, const ChangeSet &Own) {
  if (Inventory::get().Analyses.empty() || !R.Changed || R.UnitGone ||
      R.Unit.Level > Level::Loop || Findings.isInvalid(R.Unit.F))
    return;
  // The results of a unit may be stale until a run on that unit ends, and then
  // a pass inside that run answers for them.
  OfPlugins.audit(R, R.LastChanger.value_or(R.Id), R.Unit);
  if (R.Unit.L)
    return;
  for (const Change &C : Own.Changes) {
    if (!C.F || C.F->isDeclaration() || !R.isAuthor() ||
        Findings.isInvalid(C.F) || !isSettled(R, *C.F))
      continue;
    if (C.F != R.Unit.F)
      OfPlugins.audit(R, R.Id, Unit::of(*C.F));
    auto *LI = cached<LoopAnalysis>(*C.F);
    if (LI && !Findings.isStale("loops", C.F))
      for (Loop *L : LI->getLoopsInPreorder())
        OfPlugins.audit(R, R.Id, Unit::of(*L));
  }
}

void CacheAuditor::auditFunction(const Run &R, Function &F, const Change *C) {
  // Under other adaptors, such as Polly's, the results that a pass does not
  // claim are stale by right until the adaptor ends.
  bool IsExcused = R.Unit.Level > Level::Loop &&
                   (R.Unit.Level != Level::Other || !R.Verdict->Lost.empty());
  if (F.isDeclaration() || Findings.isInvalid(&F) || IsExcused ||
      !isSettled(R, F))
    return;
  Scene S{R,
          C,
          {F, Library},
          R.Slot->IsPlugin || C->touchesCFG() || C->Before.Items.size() < 2};
  auditAroundLoops(S);
  if (!R.Unit.L)
    auditBeyondLoops(S, R.Id);
  if (!C)
    return;
  auditClaim(S);
  auditForms(S);
  if (!R.Unit.L || !C->touchesCFG() || !InLoops)
    return;
  InLoops->LastRewirer = R.Id;
  if (!InLoops->FirstRewirer) {
    InLoops->FirstRewirer = R.Id;
    InLoops->BeforeRewiring = C->Before;
  }
}

/// The results that even a loop pass must keep up to date.
void CacheAuditor::auditAroundLoops(Scene &S) {
  Function &F = S.Now.F;
  auto Hold = [&](StringRef Name, function_ref<MaybeMismatch()> Check) {
    return hold(S.R.Id, &F, Name, &F, Check);
  };
  auto *DT = cached<DominatorTreeAnalysis>(F);
  auto *LI = cached<LoopAnalysis>(F);
  if (DT && S.CFGMayDiffer)
    Hold("domtree", [&] { return check(*DT, S.Now); });
  if (LI && S.CFGMayDiffer)
    Hold("loops", [&] { return check(*LI, S.Now); });
  if (S.C && S.C->Extent == Extent::Detail && !S.R.Slot->IsPlugin)
    return;

  // One that was dropped is another finding, and not a stale result too.
  auto *Memory = cached<MemorySSAAnalysis>(F);
  if (Memory &&
      (!S.R.Unit.L || (S.R.Parent->Slot->UsesMemorySSA && !Findings.Doom)))
    Hold("memoryssa", [&] {
      return check(Memory->getMSSA(), S.Now,
                   Real.MAM.getCachedResult<GlobalsAA>(*F.getParent()));
    });
  if (!LI || Findings.isStale("loops", &F))
    return;
  if (auto *SE = cached<ScalarEvolutionAnalysis>(F))
    Hold("scalar-evolution",
         [&] { return check(*SE, *LI, S.Now, S.C, S.R.Slot->IsPlugin); });
  if (S.C)
    auditLoopResults(S, *LI);
}

void CacheAuditor::auditBeyondLoops(Scene &S, unsigned Culprit) {
  Function &F = S.Now.F;
  auto Hold = [&](StringRef Name, function_ref<MaybeMismatch()> Check) {
    return hold(Culprit, &F, Name, &F, Check);
  };
  if (auto *PDT = cached<PostDominatorTreeAnalysis>(F); PDT && S.CFGMayDiffer)
    Hold("postdomtree", [&] { return check(*PDT, S.Now); });
  // Polly's detection adds regions of its own to the cached tree.
  if (auto *RI = cached<RegionInfoAnalysis>(F);
      RI && S.CFGMayDiffer && !hasDetection(Real.FAM, F))
    Hold("regions", [&] { return check(*RI, S.Now); });

  const Slot &Pass = *S.R.Slot;
  // Older loop adaptors keep the probabilities of a profile on purpose.
  bool KeptOnPurpose = Pass.isLoopAdaptor() && F.hasProfileData();
  if (auto *BPI = cached<BranchProbabilityAnalysis>(F);
      BPI && S.C && !KeptOnPurpose)
    Hold("branch-prob",
         [&] { return check(*BPI, S.Now, *S.C, Pass.IsPlugin); });
  if (auto *Memory = cached<MemorySSAAnalysis>(F);
      Memory && Pass.isLoopAdaptor() && !Pass.UsesMemorySSA)
    Hold("memoryssa", [&] { return check(Memory->getMSSA(), S.Now, true); });
}

void CacheAuditor::auditLoopResults(Scene &S, LoopInfo &LI) {
  if (Real.LAM.empty())
    return;
  for (Loop *L : LI.getLoopsInPreorder()) {
    // The pass's own loop is invalidated after it, and no other is.
    auto Stays = [&](StringRef Name) {
      return L != S.R.Unit.L || S.R.UnitGone || S.R.Verdict->keeps(Name);
    };
    if (auto *Graph = Real.LAM.getCachedResult<DDGAnalysis>(*L);
        Graph && Stays("ddg"))
      hold(S.R.Id, &S.Now.F, "ddg", L, [&] { return check(**Graph, *L); });
    if (auto *Users = Real.LAM.getCachedResult<IVUsersAnalysis>(*L);
        Users && Stays("iv-users"))
      hold(S.R.Id, &S.Now.F, "iv-users", L,
           [&] { return check(*Users, LI, S.Now, *S.C); });
  }
}

void CacheAuditor::auditClaim(Scene &S) {
  const Verdict &V = *S.R.Verdict;
  Function &F = S.Now.F;
  if (!V.ClaimsCFG || V.ClaimsAll || !S.C->touchesCFG() ||
      !Canary::survived(Real.FAM, F))
    return;
  Problem P{"false_claim", "", &F};
  for (auto [Name, IsCached] :
       {std::pair<StringRef, bool>("domtree", cached<DominatorTreeAnalysis>(F)),
        {"postdomtree", cached<PostDominatorTreeAnalysis>(F)},
        {"loops", cached<LoopAnalysis>(F)}}) {
    if (Findings.isStale(Name, &F))
      return;
    if (!IsCached && V.keeps(Name))
      P.Analyses.push_back(Name);
  }
  MaybeMismatch M = P.Analyses.empty() ? std::nullopt : describeCFGChange(*S.C);
  if (!M)
    return;
  P.Detail = M->Detail;
  P.Subjects = M->Subjects;
  Findings.report(S.R.Id, P);
}

void CacheAuditor::auditForms(Scene &S) {
  Function &F = S.Now.F;
  bool IsLoopPass = S.R.Unit.L && InLoops;
  if (!IsLoopPass && S.R.Slot->Class != "LCSSAPass")
    return;
  auto *DT = cached<DominatorTreeAnalysis>(F);
  auto *LI = cached<LoopAnalysis>(F);
  if (!DT || !LI || Findings.isStale("domtree", &F) ||
      Findings.isStale("loops", &F)) {
    DT = &S.Now.domTree();
    LI = &S.Now.loops();
  }

  std::vector<Problem> Problems;
  if (!IsLoopPass || InLoops->Lcssa)
    Problems = findLcssaViolations(*DT, *LI);
  if (IsLoopPass) {
    InLoops->Lcssa &= Problems.empty();
    // A new loop may be a copy of one that could not be simplified.
    if (S.C->touchesCFG() && InLoops->Unsimplified.empty())
      for (const Loop *L : LI->getLoopsInPreorder())
        if (std::optional<Problem> P = findLoopFormViolation(*L)) {
          InLoops->Unsimplified.insert(L);
          if (S.R.UnitGone || L->getHeader() != S.R.Unit.L->getHeader())
            P->Kind = "other_loop_form";
          Problems.push_back(std::move(*P));
        }
  }
  if (!Findings.isMisled())
    Findings.report(S.R.Id, Problems);
}

void CacheAuditor::auditCallGraphs(const Run &R, const ChangeSet &Own) {
  Module *M = &Trace.M;
  auto *Eager = Real.MAM.getCachedResult<CallGraphAnalysis>(*M);
  auto *Lazy = Real.MAM.getCachedResult<LazyCallGraphAnalysis>(*M);
  for (const Change &C : Own.Changes)
    if (C.F && C.Extent == Extent::Shape && (Eager || Lazy))
      Rewriters[C.F] = R.Id;
  // Function passes leave the graphs to the adaptor around them.
  if (R.Unit.F)
    return;

  if (Eager && R.Unit.Level == Level::Module && R.Changed) {
    unsigned Culprit = R.FirstChanger.value_or(R.Id);
    hold(Culprit, nullptr, "callgraph", M, [&] { return check(*Eager, *M); });
  }
  if (Lazy && !R.UnitGone)
    for (auto [F, Culprit] : Rewriters)
      if (Trace.Tracker.knows(F) && !Findings.isInvalid(F))
        hold(Culprit, nullptr, "lcg", M,
             [&, F = F] { return check(*Lazy, *F); });
  Rewriters.clear();
}

void CacheAuditor::handedLoopNest(const Run &R, const LoopNest &Nest) {
  auto *LI = cached<LoopAnalysis>(*R.Unit.F);
  if (!LI || !R.Parent->LastChanger)
    return;
  MaybeMismatch M;
  if (std::optional<std::string> Crash = crashOf([&] { M = check(Nest, *LI); }))
    Findings.auditFailed(R.Id, "loop-nest", *Crash);
  if (!M || Findings.isMisled() ||
      std::exchange(InLoops->StaleNest, &Nest) == &Nest)
    return;
  std::optional<unsigned> Finding = Findings.report(
      InLoops->LastRewirer.value_or(*R.Parent->LastChanger),
      Problem{
          "stale_analysis", M->Detail, R.Unit.F, M->Subjects, {"loop-nest"}});
  Self.Box->VictimOf = Finding ? *Finding + 1 : 0;
}
