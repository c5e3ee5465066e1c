// Defines a probe for each kind of legacy pass manager, and inserts them.

#include "legacy/Probes.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/Analysis/LoopPass.h"
#include "llvm/Analysis/RegionPass.h"

using namespace passlens;

/// A manager lists a probe that has run as an available analysis. No pass
/// preserves it by name, so it is gone after a pass has reported a change.
static char ProbeID;

namespace {
template <typename PassT> class Probe : public PassT {
public:
  Probe(ProbeListener &Listener, const ProbeSite &Site)
      : PassT(ProbeID), Listener(Listener), Site(Site) {
    this->setResolver(new AnalysisResolver(*Site.Manager));
    // The audits look at what a pass preserved, even if nothing uses it later.
    if (Pass *Previous = Site.Previous)
      this->Site.LastUses =
          compat::freeAfterNext(*Previous, *this, [&](Pass &Analysis) {
            return &Analysis != Previous &&
                   preserves(usageOf(*Previous), Analysis.getPassID());
          });
  }

  StringRef getPassName() const override { return "passlens probe"; }
  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
  }
  void dumpPassStructure(unsigned) override {}

  using PassT::doFinalization;
  using PassT::doInitialization;
  bool doInitialization(Module &) override {
    Listener.preparesOrFinishes(Site.Next);
    return false;
  }
  /// A manager finalizes its passes from the last to the first.
  bool doFinalization(Module &) override {
    Listener.preparesOrFinishes(Site.Previous);
    return false;
  }

protected:
  bool report(const IRUnit &U) {
    Listener.reached(Site, U);
    return false;
  }

private:
  ProbeListener &Listener;
  ProbeSite Site;
};

struct ModuleProbe : Probe<ModulePass> {
  using Probe::Probe;
  bool runOnModule(Module &M) override { return report(IRUnit::of(M)); }
};

struct FunctionProbe : Probe<FunctionPass> {
  using Probe::Probe;
  bool runOnFunction(Function &F) override { return report(IRUnit::of(F)); }
};

struct LoopProbe : Probe<LoopPass> {
  using Probe::Probe;
  bool runOnLoop(Loop *L, LPPassManager &) override {
    return report(IRUnit::of(*L));
  }
};

struct RegionProbe : Probe<RegionPass> {
  using Probe::Probe;
  bool runOnRegion(Region *R, RGPassManager &) override {
    IRUnit U;
    U.Level = Level::Other;
    U.Key = R;
    U.F = R->getEntry()->getParent();
    U.Name = R->getNameStr();
    return report(U);
  }
};

struct SCCProbe : Probe<CallGraphSCCPass> {
  using Probe::Probe;
  bool runOnSCC(CallGraphSCC &SCC) override {
    IRUnit U;
    U.Level = Level::CGSCC;
    SmallVector<StringRef, 2> Names;
    for (CallGraphNode *Node : SCC)
      if (Function *F = Node->getFunction()) {
        Names.push_back(F->getName());
        U.F = SCC.isSingular() ? F : nullptr;
      }
    U.Name = "(" + join(Names, ", ") + ")";
    return report(U);
  }
};
} // namespace

static Pass *createProbe(ProbeListener &Listener, ProbeSite Site) {
  switch (Site.Manager->getPassManagerType()) {
  case PMT_CallGraphPassManager:
    return new SCCProbe(Listener, Site);
  case PMT_FunctionPassManager:
    return new FunctionProbe(Listener, Site);
  case PMT_LoopPassManager:
    return new LoopProbe(Listener, Site);
  case PMT_RegionPassManager:
    return new RegionProbe(Listener, Site);
  default:
    return new ModuleProbe(Listener, Site);
  }
}

static void
insertProbesInto(PMDataManager &Manager, unsigned Depth,
                 ProbeListener &Listener,
                 function_ref<void(Pass &, PMDataManager &)> Visit) {
  SmallVector<Pass *> Passes = scheduledPasses(Manager), WithProbes;
  for (size_t I = 0; I <= Passes.size(); ++I) {
    Pass *Previous = I ? Passes[I - 1] : nullptr;
    Pass *Next = I < Passes.size() ? Passes[I] : nullptr;
    Pass *P = createProbe(Listener, {&Manager, Depth, Previous, Next});
    WithProbes.push_back(P);
    if (!Next)
      break;
    WithProbes.push_back(Next);
    Visit(*Next, Manager);
    if (PMDataManager *Inner = Next->getAsPMDataManager())
      insertProbesInto(*Inner, Depth + 1, Listener, Visit);
  }
  compat::passesOf(Manager) = WithProbes;
}

SmallVector<Pass *> passlens::scheduledPasses(PMDataManager &Manager) {
  return to_vector(make_filter_range(compat::passesOf(Manager), [](Pass *P) {
    return P->getPassID() != &ProbeID;
  }));
}

void passlens::insertProbes(legacy::PassManager &PM, ProbeListener &Listener,
                            function_ref<void(Pass &, PMDataManager &)> Visit) {
  for (PMDataManager *Manager : compat::moduleManagersOf(PM))
    insertProbesInto(*Manager, 0, Listener, Visit);
}

const AnalysisUsage &passlens::usageOf(Pass &P) {
  PMDataManager &Manager = P.getResolver()->getPMDataManager();
  return *Manager.getTopLevelManager()->findAnalysisUsage(&P);
}

bool passlens::preserves(const AnalysisUsage &Usage, AnalysisID Analysis) {
  return Usage.getPreservesAll() ||
         is_contained(Usage.getPreservedSet(), Analysis);
}

bool passlens::hasReportedChange(PMDataManager &Manager) {
  return !Manager.getAvailableAnalysis()->count(&ProbeID);
}
