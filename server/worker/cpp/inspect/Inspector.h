// Answers what LLVM's analyses know about a value, block or loop of the input.

#ifndef PASSLENS_INSPECT_INSPECTOR_H
#define PASSLENS_INSPECT_INSPECTOR_H

#include "audit/Problem.h"
#include "process/Channel.h"
#include "trace/ValuePos.h"

namespace passlens {

/// Answers an Inspect request.
void sendInspection(Module &M, FunctionAnalysisManager &FAM,
                    const json::Object &Fields);

/// Queries the analyses of one function, and returns the protocol's objects.
class Inspector {
public:
  Inspector(Function &F, unsigned Position, FunctionAnalysisManager &FAM);

  /// Returns null unless At names a part of the function.
  Value *find(const json::Object *At) const;
  json::Array sizes() const;
  unsigned indexOf(const BasicBlock &BB) const {
    return Positions.lookup(&BB).Block;
  }

  /// User is null, or an instruction that uses V.
  json::Object value(Value &V, Instruction *User);
  json::Value memory(Instruction &I);
  json::Object block(BasicBlock &BB);
  json::Object loop(const Loop &L);

  template <typename AnalysisT> typename AnalysisT::Result &get() {
    return FAM.getResult<AnalysisT>(F);
  }

private:
  json::Value position(const Value *V) const;
  /// Returns the positions of Values in textual order.
  json::Array positions(std::vector<const Value *> Values) const;
  json::Value writer(const MemoryAccess &Access);
  template <typename T> static json::Value printed(const T &Printable) {
    return text(to_string(Printable));
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  DenseMap<const Value *, ValuePos> Positions;
  /// Caches the LCSSA violations of all loops.
  std::optional<std::vector<Problem>> Violations;
};

} // namespace passlens

#endif
