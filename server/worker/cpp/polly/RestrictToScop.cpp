// Confines Polly to one SCoP of a function.
//
// -polly-only-region picks the regions whose entry has a name that contains its
// value, so `loop` would also pick `loop2`. The entry therefore wears a mark
// for the time being, which the blocks that Polly names after it inherit.

#include "polly/Polly.h"

using namespace passlens;

static constexpr StringLiteral ScopMark = ".passlens.this.scop";

namespace {
struct RemoveScopMarks : PassInfoMixin<RemoveScopMarks> {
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
    auto [Before, After] = V.getName().split(ScopMark);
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
  static_cast<cl::opt<std::string> *>(OnlyRegion)->setValue(ScopMark.str());
  Entry.getContext().setDiscardValueNames(false);
  Entry.setName((Entry.getName() + ScopMark).str());
  MPM.addPass(RemoveScopMarks());
}
