// Reports which pass run moves, replaces or deletes each input instruction.

#ifndef PASSLENS_INSPECT_INSTRUCTIONTRACKER_H
#define PASSLENS_INSPECT_INSTRUCTIONTRACKER_H

#include "trace/Tracer.h"

namespace passlens {

class InstructionTracker : public PassRunObserver {
public:
  InstructionTracker(Tracer &Trace, ArrayRef<Function *> Followed);

private:
  /// Follows one instruction. The IR is inconsistent while a pass runs, so this
  /// only records events, which are reported when the pass has ended.
  struct TrackedInstruction final : CallbackVH {
    TrackedInstruction(InstructionTracker &Owner, Instruction &I,
                       ValuePos Origin);
    void deleted() override;
    void allUsesReplacedWith(Value *New) override;
    void touch();
    void recordBlock(BasicBlock &BB);

    InstructionTracker &Owner;
    const ValuePos Origin;
    const unsigned Line, Opcode;
    WeakVH Block, Terminator;
    WeakTrackingVH Replacement;
    /// This is the pass run that replaced or deleted it, until that is sent.
    std::optional<unsigned> TouchedBy;
  };

  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void findMoves(const PassRun &R, Function &F);
  void sendTouched(const ChangeSet &Own);
  json::Object describeValue(const Value &V);

  Tracer &Trace;
  std::deque<TrackedInstruction> Tracked;
  DenseMap<const Value *, TrackedInstruction *> ByValue;
  std::vector<TrackedInstruction *> Touched;
  /// The numbering is valid until the next pass runs.
  std::optional<ModuleSlotTracker> Numbers;
};

} // namespace passlens

#endif
