// Tells which run moves, replaces or deletes each instruction of the input.

#ifndef PASSLENS_INSPECT_INSTRUCTIONTRACKER_H
#define PASSLENS_INSPECT_INSTRUCTIONTRACKER_H

#include "trace/Tracer.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace passlens {

class InstructionTracker : public PassRunObserver {
public:
  InstructionTracker(Tracer &Trace, ArrayRef<Function *> Followed);

private:
  /// One instruction. A pass's IR is half made while it runs, so this only
  /// takes note, and is read when the pass has ended.
  struct TrackedInstruction final : CallbackVH {
    TrackedInstruction(InstructionTracker &Owner, Instruction &I,
                       ValuePosition Origin);
    void deleted() override;
    void allUsesReplacedWith(Value *New) override;
    void touch();
    void recordBlock(BasicBlock &BB);

    InstructionTracker &Owner;
    const ValuePosition Origin;
    const unsigned Line, Opcode;
    WeakVH Block, Terminator;
    WeakTrackingVH Replacement;
    /// The run that has replaced or deleted it, until that is sent.
    std::optional<unsigned> TouchedBy;
  };

  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void findMoves(const PassRun &R, Function &F);
  void sendTouched(const ChangeSet &Own);
  json::Object describeValue(const Value &V);

  Tracer &Trace;
  std::deque<TrackedInstruction> Threads;
  DenseMap<const Value *, TrackedInstruction *> Living;
  std::vector<TrackedInstruction *> Touched;
  /// Good until the next pass runs.
  std::optional<ModuleSlotTracker> Numbers;
};

} // namespace passlens

#endif
