// A plugin whose loop passes do harm far from their loop. `harm<KIND>` changes
// every loop soundly, and on the loop %middle also harms the loop %victim.
// `mend` then repairs what it can, so that only an audit in between sees it.

#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

static std::function<void()> Repair;

static void harm(StringRef Kind, Function &F, MemorySSA &MSSA) {
  auto Named = [&](StringRef Name) {
    return cast<Instruction>(F.getValueSymbolTable()->lookup(Name));
  };
  auto Replace = [](Instruction *User, unsigned Index, Value *New) {
    Repair = [=, Old = User->getOperand(Index)] {
      User->setOperand(Index, Old);
    };
    User->setOperand(Index, New);
  };
  Instruction *Product = Named("victim.product"), *Kept = Named("victim.kept");
  Instruction *Sum = Named("victim.sum"), *Distant = Named("distant");
  auto *Store = cast<StoreInst>(Product->getNextNode());
  MemorySSAUpdater Updater(&MSSA);
  if (Kind == "later-operand") {
    Replace(Product, 1, Distant);
  } else if (Kind == "self") {
    Replace(Product, 1, Product);
  } else if (Kind == "sunk-definition") {
    Sum->moveAfter(Distant);
  } else if (Kind == "operand-type") {
    Replace(Product, 1, ConstantInt::getTrue(F.getContext()));
  } else if (Kind == "result-type") {
    Named("victim.cast")->mutateType(Type::getInt16Ty(F.getContext()));
  } else if (Kind == "phi-entry") {
    cast<PHINode>(Named("victim.i"))->removeIncomingValue(0u);
  } else if (Kind == "detached-definition") {
    Sum->removeFromParent();
  } else if (Kind == "detached-user") {
    Named("unused")->removeFromParent();
  } else if (Kind == "uninserted-user") {
    new FreezeInst(Sum);
  } else if (Kind == "escaping-use") {
    Replace(Distant, 0, Product);
  } else if (Kind == "escaping-definition") {
    Named("victim.cast")->moveAfter(Product);
  } else if (Kind == "folded-exit") {
    Kept->replaceAllUsesWith(Product);
    Kept->eraseFromParent();
  } else if (Kind == "new-store") {
    Store->clone()->insertAfter(Store);
  } else if (Kind == "moved-store") {
    Named("reset")->moveAfter(Product);
  } else if (Kind == "defining-access") {
    MSSA.getMemoryAccess(Store)->setOperand(0, MSSA.getLiveOnEntryDef());
  } else if (Kind == "removed-access") {
    Updater.removeMemoryAccess(Store);
  } else if (Kind == "unlinked-def" || Kind == "linked-def") {
    Instruction *Copy = new StoreInst(
        Sum, F.getArg(0), Sum->getParent()->getTerminator()->getIterator());
    auto *Def = cast<MemoryDef>(Updater.createMemoryAccessInBB(
        Copy, MSSA.getMemoryAccess(Store), Copy->getParent(), MemorySSA::End));
    if (Kind == "linked-def")
      Updater.insertDef(Def, /*RenameUses=*/true);
  } else if (Kind == "bound") {
    Named("victim.more")->setOperand(1, ConstantInt::get(Sum->getType(), 5));
  } else if (Kind == "quiet-name") {
    Sum->setName("victim.new");
  } else if (Kind == "quiet-flag") {
    Sum->setHasNoSignedWrap();
  }
}

struct Harm : PassInfoMixin<Harm> {
  explicit Harm(StringRef Kind) : Kind(Kind) {}

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    AR.SE.getBackedgeTakenCount(&L);
    if (L.getName() == "middle") {
      harm(Kind, *L.getHeader()->getParent(), *AR.MSSA);
      if (StringRef(Kind).starts_with("quiet"))
        return PreservedAnalyses::all();
    }
    Instruction *End = L.getHeader()->getTerminator();
    new FreezeInst(End->getOperand(0), "", End->getIterator());
    return getLoopPassPreservedAnalyses().preserve<MemorySSAAnalysis>();
  }

  std::string Kind;
};

struct Mend : PassInfoMixin<Mend> {
  PreservedAnalyses run(Loop &, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &, LPMUpdater &) {
    if (Repair)
      std::exchange(Repair, nullptr)();
    return getLoopPassPreservedAnalyses().preserve<MemorySSAAnalysis>();
  }
};

static bool parseLoopPass(StringRef Name, LoopPassManager &PM,
                          ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "mend")
    PM.addPass(Mend());
  else if (Name.consume_front("harm<") && Name.consume_back(">"))
    PM.addPass(Harm(Name));
  else
    return false;
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "distant", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback(parseLoopPass);
          }};
}
