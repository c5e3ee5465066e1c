// Represents a problem in the IR or in an analysis, and converts it to JSON.

#ifndef PASSLENS_AUDIT_PROBLEM_H
#define PASSLENS_AUDIT_PROBLEM_H

#include "trace/ValuePos.h"
#include "llvm/IR/TrackingMDRef.h"

namespace passlens {

/// Identifies one of the debug records that precede an instruction.
struct DebugRecordSite {
  /// This is the name of the record's variable or label.
  StringRef About;
  unsigned Index;
  /// This is true if Index counts the records as they were before the pass.
  bool IsOld;
};

/// A block or an instruction of a machine function.
struct MachineSite {
  /// This is the block's name, such as `%bb.3`.
  std::string Block;
  /// Now has no instruction if the site is the block itself.
  ValuePos Now;
  std::optional<ValuePos> Origin;
};

/// A part of the IR that a problem points at: a value, a debug record, machine
/// code, or a line of verifier output that names none of these.
struct ProblemSite {
  ProblemSite(const Value *V) : V(V) {}
  ProblemSite(const Value *Next, DebugRecordSite Record)
      : V(Next), Record(Record) {}
  explicit ProblemSite(StringRef Line) : Line(Line) {}
  ProblemSite(StringRef Line, MachineSite Machine)
      : Line(Line), Machine(std::move(Machine)) {}

  /// Returns whether Line defines a metadata node.
  bool isNode() const {
    return StringRef(Line).starts_with("!") && StringRef(Line).contains(" = ");
  }

  const Value *V = nullptr;
  std::string Line;
  std::optional<DebugRecordSite> Record;
  std::optional<MachineSite> Machine;
};

struct Problem {
  /// This is the protocol's ProblemKind.
  StringRef Kind;
  std::string Detail;
  const Function *F = nullptr;
  std::vector<ProblemSite> Sites = {};
  std::vector<StringRef> Analyses = {};
};

/// Says how a cached result differs from the IR, in a phrase that follows the
/// name of the analysis: "has no node for %tail".
struct Mismatch {
  std::string Detail;
  std::vector<ProblemSite> Sites = {};
};
using MaybeMismatch = std::optional<Mismatch>;

class ProblemSerializer {
public:
  /// Input is null if no pass has run on the module yet.
  ProblemSerializer(const Module &M, const PositionMap *Input,
                    const PositionMap *BeforeRun = nullptr)
      : Numbers(&M, /*ShouldInitializeAllMetadata=*/!Input), Input(Input),
        BeforeRun(BeforeRun) {}

  json::Object problem(const Problem &P);

  /// Maps the numbers in the input text to their metadata nodes.
  std::map<unsigned, TrackingMDNodeRef> Written;
  /// Call this after a change to the module has renumbered its metadata.
  void forgetPrintedNumbers() { WrittenByPrintedName.clear(); }

private:
  json::Object subject(const ProblemSite &S, const Function *Around);
  std::string name(const Value &V);
  std::optional<unsigned> writtenNumber(StringRef PrintedName);

  ModuleSlotTracker Numbers;
  StringMap<unsigned> WrittenByPrintedName;
  const PositionMap *Input, *BeforeRun;
};

/// Returns a phrase such as "one def" or "12 phis".
std::string counted(size_t Count, StringRef Noun);

} // namespace passlens

#endif
