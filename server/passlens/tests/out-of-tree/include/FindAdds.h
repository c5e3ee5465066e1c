// An analysis that one plugin defines and another uses.

#ifndef FIND_ADDS_H
#define FIND_ADDS_H

#include "llvm/IR/PassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <vector>

struct FindAdds : llvm::AnalysisInfoMixin<FindAdds> {
  using Result = std::vector<llvm::Instruction *>;
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &);
  static llvm::AnalysisKey Key;
};

#endif
