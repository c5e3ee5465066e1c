// A plugin as most are written: it compares names with literals, and never
// calls addClassToPassName. The tests build it optimised.

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <chrono>

using namespace llvm;

static cl::opt<bool> Misplace("plain-misplace",
                              cl::desc("Put a copy before its operands"));

/// No library defines this.
extern "C" void absent();

namespace plain {
enum class Style { Unprinted, Shuffled, Timed };

/// The stores of a function.
template <Style S> struct Stores : AnalysisInfoMixin<Stores<S>> {
  using Result = std::vector<StoreInst *>;
  static inline AnalysisKey Key;

  Result run(Function &F, FunctionAnalysisManager &) {
    Result All;
    for (Instruction &I : instructions(F))
      if (auto *Store = dyn_cast<StoreInst>(&I))
        All.push_back(Store);
    return All;
  }
};

/// Prints addresses, and the stores in the order in which they were found.
struct StorePrinter : PassInfoMixin<StorePrinter> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto &All = FAM.getResult<Stores<Style::Shuffled>>(F);
    outs() << "stores at " << static_cast<void *>(All.data()) << " to:";
    for (StoreInst *Store : All)
      outs() << " " << Store->getPointerOperand()->getName();
    for (auto [Index, Store] : enumerate(All))
      outs() << "\n#" << Index << *Store << " ; " << &Store;
    return PreservedAnalyses::all();
  }
};

/// Prints something else each time, after the number of stores.
struct TallyPrinter : PassInfoMixin<TallyPrinter> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto Now = std::chrono::steady_clock::now().time_since_epoch();
    errs() << FAM.getResult<Stores<Style::Timed>>(F).size() << " stores\n"
           << "time " << Now.count() % 1000000007 << "\n";
    return PreservedAnalyses::all();
  }
};

/// The number of instructions in a module or a loop.
struct ModuleSize : AnalysisInfoMixin<ModuleSize> {
  struct Result {
    unsigned Size;
    /// This is wrong, since any pass can change the size.
    bool invalidate(Module &, const PreservedAnalyses &,
                    ModuleAnalysisManager::Invalidator &) {
      return false;
    }
  };
  static inline AnalysisKey Key;
  Result run(Module &M, ModuleAnalysisManager &) {
    return {M.getInstructionCount()};
  }
};

struct LoopSize : AnalysisInfoMixin<LoopSize> {
  struct Result {
    size_t Size;
  };
  static inline AnalysisKey Key;
  Result run(Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &) {
    return {L.getHeader()->size()};
  }
};

struct SizePrinter : PassInfoMixin<SizePrinter> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    printf("size %u\n", MAM.getResult<ModuleSize>(M).Size);
    return PreservedAnalyses::all();
  }
};

struct LoopPrinter : PassInfoMixin<LoopPrinter> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &LAM,
                        LoopStandardAnalysisResults &AR, LPMUpdater &) {
    errs() << "size " << LAM.getResult<LoopSize>(L, AR).Size << "\n";
    return PreservedAnalyses::all();
  }
};

/// Repeats the first store, and claims each list of stores. Only if Updates
/// does it add the copy to the printed ones, at their end.
struct Twice : PassInfoMixin<Twice> {
  explicit Twice(bool Updates) : Updates(Updates) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    auto &Unprinted = FAM.getResult<Stores<Style::Unprinted>>(F);
    if (Unprinted.empty())
      return PreservedAnalyses::all();
    auto *Copy = cast<StoreInst>(Unprinted.front()->clone());
    Copy->insertBefore(Misplace ? F.front().begin()
                                : Unprinted.front()->getIterator());
    for (auto *All : {FAM.getCachedResult<Stores<Style::Shuffled>>(F),
                      FAM.getCachedResult<Stores<Style::Timed>>(F)})
      if (All && Updates)
        All->push_back(Copy);
    PreservedAnalyses PA;
    PA.preserve<Stores<Style::Unprinted>>();
    PA.preserve<Stores<Style::Shuffled>>();
    PA.preserve<Stores<Style::Timed>>();
    return PA;
  }

  bool Updates;
};

struct CallAbsent : PassInfoMixin<CallAbsent> {
  PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    absent();
    return PreservedAnalyses::all();
  }
};

struct Pad : PassInfoMixin<Pad> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &, LPMUpdater &) {
    Instruction *End = L.getHeader()->getTerminator();
    new FreezeInst(ConstantInt::getTrue(End->getContext()), "",
                   End->getIterator());
    PreservedAnalyses PA = getLoopPassPreservedAnalyses();
    PA.preserve<LoopSize>();
    return PA;
  }
};
} // namespace plain

using namespace plain;
using Inner = ArrayRef<PassBuilder::PipelineElement>;

static bool parseFunctionPass(StringRef Name, FunctionPassManager &PM, Inner) {
  if (PassBuilder::checkParametrizedPassName(Name, "dup-store")) {
    StringRef Parameter = Name.split('<').second.drop_back(Name.ends_with(">"));
    if (!Parameter.empty() && Parameter != "update")
      return false;
    PM.addPass(Twice(!Parameter.empty()));
  } else if (Name == "print<store-list>")
    PM.addPass(StorePrinter());
  else if (Name == "call-absent")
    PM.addPass(CallAbsent());
  else if (Name == "print<tally>")
    PM.addPass(TallyPrinter());
  else
    return false;
  return true;
}

static bool parseLoopPass(StringRef Name, LoopPassManager &PM, Inner) {
  if (Name == "pad-header")
    PM.addPass(Pad());
  else if (Name == "print<header-size>")
    PM.addPass(LoopPrinter());
  else
    return false;
  return true;
}

static bool parseModulePass(StringRef Name, ModulePassManager &PM, Inner) {
  if (Name == "dump-size")
    PM.addPass(SizePrinter());
  return Name == "dump-size";
}

static void registerAll(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(parseFunctionPass);
  PB.registerPipelineParsingCallback(parseLoopPass);
  PB.registerPipelineParsingCallback(parseModulePass);
  PB.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &FAM) {
    FAM.registerPass([] { return Stores<Style::Unprinted>(); });
    FAM.registerPass([] { return Stores<Style::Shuffled>(); });
    FAM.registerPass([] { return Stores<Style::Timed>(); });
  });
  PB.registerAnalysisRegistrationCallback([](LoopAnalysisManager &LAM) {
    LAM.registerPass([] { return LoopSize(); });
  });
  PB.registerAnalysisRegistrationCallback([](ModuleAnalysisManager &MAM) {
    MAM.registerPass([] { return ModuleSize(); });
  });
  PB.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &PM, OptimizationLevel) {
        PM.addPass(Twice(false));
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "plain", "1", registerAll};
}
