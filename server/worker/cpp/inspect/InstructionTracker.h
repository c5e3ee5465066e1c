// Reports what each pass run does to the input's instructions, and to the
// copies that inlining and other passes make of them.

#ifndef PASSLENS_INSPECT_INSTRUCTIONTRACKER_H
#define PASSLENS_INSPECT_INSTRUCTIONTRACKER_H

#include "trace/SyntheticLines.h"
#include "trace/Tracer.h"
#include <set>

namespace passlens {

class InstructionTracker : public PassRunObserver {
public:
  InstructionTracker(Tracer &Trace, ArrayRef<Function *> Followed);

private:
  /// Identifies an instruction of the input, or one of its copies.
  struct Identity {
    ValuePos Origin;
    /// The original has the number zero.
    unsigned Copy;
  };

  /// Follows one instruction. The IR is inconsistent while a pass runs, so this
  /// only records events, which are reported when the pass has ended.
  struct TrackedInstruction final : CallbackVH {
    TrackedInstruction(InstructionTracker &Owner, Instruction &I, Identity Id);
    void deleted() override;
    void allUsesReplacedWith(Value *New) override;
    void touch();
    void recordState(Instruction &I);

    InstructionTracker &Owner;
    const Identity Id;
    const LineChain Lines;
    const unsigned Opcode;
    WeakVH Block, Terminator;
    /// The instruction is a conditional branch or a switch.
    bool Branches;
    WeakTrackingVH Condition;
    WeakTrackingVH Replacement;
    /// This is the pass run that replaced or deleted it, until that is sent.
    std::optional<unsigned> TouchedBy;
  };

  /// Describes a call as it was when an inliner began to run.
  struct InlineCandidate {
    std::string Caller;
    /// The tracker's list of the callee's instructions, which all calls share.
    const std::vector<const TrackedInstruction *> *Body;
    /// With this call's arguments, these instructions are constants, or branch
    /// on one.
    DenseMap<const TrackedInstruction *, std::string> Folded;
  };

  /// Describes the instruction of the input that has one synthetic line.
  struct Original {
    ValuePos At;
    unsigned Opcode, Copies = 0;
  };

  /// Holds the untracked instructions that have a synthetic line after a run.
  struct NewInstructions {
    std::vector<Instruction *> All;
    std::multimap<LineChain, Instruction *> ByLines;
    /// These are the lines of the calls that they were inlined at.
    std::set<LineChain> InlinedCalls;
  };

  void runBegins(PassRun &R, const ChangeSet &) override;
  void runEnds(PassRun &R, const ChangeSet &Own) override;
  void track(Instruction &I, Identity Id);
  void recordCandidate(const TrackedInstruction &T, CallBase &Call);
  void scan(const PassRun &R, Function &F, NewInstructions &New);
  void sendTouched(const TrackedInstruction &T, const NewInstructions &New);
  void sendVanishedCopies(const TrackedInstruction &Call,
                          const InlineCandidate &Inlined,
                          const NewInstructions &New);
  Identity sendCopy(unsigned RunId, const LineChain &Lines, StringRef Function);
  static void sendChange(unsigned RunId, Identity Id, StringRef Kind,
                         json::Object Fields);
  json::Object describeValue(const Value &V);

  Tracer &Trace;
  std::deque<TrackedInstruction> Tracked;
  DenseMap<const Value *, TrackedInstruction *> ByValue;
  DenseMap<unsigned, Original> ByLine;
  std::vector<TrackedInstruction *> Touched;
  /// These two are filled only while an inliner runs.
  DenseMap<const TrackedInstruction *, InlineCandidate> Candidates;
  std::map<const Function *, std::vector<const TrackedInstruction *>> Bodies;
  /// The numbering is valid until the next pass runs.
  std::optional<ModuleSlotTracker> Numbers;
};

} // namespace passlens

#endif
