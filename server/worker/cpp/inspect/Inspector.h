// What LLVM's analyses say about a value, a block or a loop as it was written.

#ifndef PASSLENS_INSPECT_INSPECTOR_H
#define PASSLENS_INSPECT_INSPECTOR_H

#include "audit/Problem.h"
#include "compat/LLVM.h"
#include "process/Channel.h"
#include "trace/ValuePosition.h"

namespace passlens {

/// Answers an Inspect request.
void sendInspection(Module &M, FunctionAnalysisManager &FAM,
                    const json::Object &Fields);

/// The analyses of one function, and its facts as the protocol has them.
class Inspector {
public:
  Inspector(Function &F, unsigned Position, FunctionAnalysisManager &FAM);

  /// Null if Place is, or if the function has no such block or instruction.
  Value *find(const json::Object *At) const;
  json::Array sizes() const;

  /// User is null, or an instruction that uses V.
  json::Object value(Value &V, Instruction *User);
  json::Value memory(Instruction &I);
  json::Object block(BasicBlock &BB);
  json::Object loop(const Loop &L);

  template <typename AnalysisT> typename AnalysisT::Result &get() {
    return FAM.getResult<AnalysisT>(F);
  }

private:
  json::Value place(const Value *V) const;
  /// In the order of the text.
  json::Array places(std::vector<const Value *> Values) const;
  json::Value writer(const MemoryAccess &Access);
  template <typename T> static json::Value printed(const T &Printable) {
    std::string Text;
    raw_string_ostream(Text) << Printable;
    return text(Text);
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  DenseMap<const Value *, ValuePosition> Places;
  /// Of LCSSA form, in all loops.
  std::optional<std::vector<Problem>> Violations;
};

} // namespace passlens

#endif
