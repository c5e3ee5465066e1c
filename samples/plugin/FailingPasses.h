// Defines function passes that crash, hang, print or write a file.

#ifndef SAMPLE_FAILINGPASSES_H
#define SAMPLE_FAILINGPASSES_H

#include "Compat.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdio>
#include <cstring>

// The assertion below must fail with any build of LLVM.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <cassert>

namespace sample {
using namespace llvm;

inline void failAssertion(Function &F) {
  assert(F.isDeclaration() && "expected no body");
}

} // namespace sample

#pragma pop_macro("NDEBUG")
#include <cassert>

namespace sample {

template <void (&Act)(Function &)>
struct ActionPass : PassMixin<ActionPass<Act>> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    Act(F);
    return PreservedAnalyses::all();
  }
};

/// Overwrites a node of the dominator tree, so that the audit of the tree
/// crashes before it can tell anything.
struct CorruptDomTree : PassMixin<CorruptDomTree> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    void *Root = FAM.getResult<DominatorTreeAnalysis>(F).getRootNode();
    std::memset(Root, 0x7f, sizeof(DomTreeNode));
    return PreservedAnalyses::all();
  }
};

inline void crash(Function &F) {
  // The entry block has no predecessor.
  errs() << F.getEntryBlock().getSinglePredecessor()->size();
}

inline void reportFatalError(Function &F) {
  report_fatal_error("cannot cope with " + F.getName());
}

inline void hang(Function &) {
  for (volatile bool Again = true; Again;)
    ;
}

inline void eatMemory(Function &) {
  for (void *volatile Last = nullptr;;)
    Last = new char[64 << 20], (void)Last;
}

inline void flood(Function &) {
  for (std::string Line(1 << 20, '.');;)
    errs() << Line << '\n';
}

inline void print(Function &F) {
  errs() << F.getName() << " has " << F.size() << " blocks\n";
  printf("and %u instructions\n", F.getInstructionCount());
}

inline void writeFile(Function &F) {
  if (FILE *Report = fopen((F.getName() + ".txt").str().c_str(), "w"))
    fclose(Report);
}

} // namespace sample

#endif
