// Restricts Polly to one SCoP of a function.
//
// -polly-only-region matches a substring of the entry block's name, so `loop`
// would also select `loop2`. The entry therefore gets a temporary suffix, which
// is later removed from it and from the values that Polly named after it.

#include "polly/Polly.h"

using namespace passlens;

static constexpr StringLiteral ScopSuffix = ".passlens.this.scop";

namespace {
struct RemoveScopSuffixes : PassInfoMixin<RemoveScopSuffixes> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (Function &F : M)
      for (BasicBlock &BB : F) {
        unmark(BB);
        for_each(BB, unmark);
      }
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  static void unmark(Value &V) {
    auto [Before, After] = V.getName().split(ScopSuffix);
    if (Before.size() != V.getName().size())
      V.setName((Before + After).str());
  }
};
} // namespace

void passlens::restrictToScop(const Function *F, size_t Block,
                              ModulePassManager &MPM) {
  if (!F || Block >= F->size())
    reject("request", "there is no such block for a SCoP to start at");
  auto &Entry = const_cast<BasicBlock &>(*std::next(F->begin(), Block));
  cl::Option *OnlyRegion =
      cl::getRegisteredOptions().lookup("polly-only-region");
  if (!OnlyRegion)
    reject("request", "this LLVM was built without Polly");
  static_cast<cl::opt<std::string> *>(OnlyRegion)->setValue(ScopSuffix.str());
  Entry.getContext().setDiscardValueNames(false);
  Entry.setName((Entry.getName() + ScopSuffix).str());
  MPM.addPass(RemoveScopSuffixes());
}
