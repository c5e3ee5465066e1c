// Something that is wrong with IR or an analysis, and its form in the protocol.

#ifndef PASSLENS_AUDIT_PROBLEM_H
#define PASSLENS_AUDIT_PROBLEM_H

#include "trace/ValuePosition.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/TrackingMDRef.h"

namespace passlens {

/// One of the debug records before an instruction.
struct DebugRecordSite {
  /// The name of its variable or label.
  StringRef About;
  /// Among those records.
  unsigned Index;
  /// Whether the index is from before the run, or from after it.
  bool IsOld;
};

/// A value, a debug record, or a line of the verifier's that names neither.
struct ProblemSite {
  ProblemSite(const Value *V) : V(V) {}
  ProblemSite(const Value *Next, DebugRecordSite Record)
      : V(Next), Record(Record) {}
  explicit ProblemSite(StringRef Line) : Line(Line) {}

  /// Whether it is the definition of a metadata node.
  bool isNode() const {
    return StringRef(Line).starts_with("!") && StringRef(Line).contains(" = ");
  }

  const Value *V = nullptr;
  std::string Line;
  std::optional<DebugRecordSite> Record;
};

struct Problem {
  /// A ProblemKind as the protocol spells it.
  StringRef Kind;
  std::string Detail;
  const Function *F = nullptr;
  std::vector<ProblemSite> Sites = {};
  std::vector<StringRef> Analyses = {};
};

/// How a kept result differs from the IR, if it does: "has no node for %tail".
struct Mismatch {
  std::string Detail;
  std::vector<ProblemSite> Sites = {};
};
using MaybeMismatch = std::optional<Mismatch>;

class ProblemSerializer {
public:
  /// Without Input, the module is still as it was written.
  ProblemSerializer(const Module &M, const PositionMap *Input,
                    const PositionMap *BeforeRun = nullptr)
      : Numbers(&M, /*ShouldInitializeAllMetadata=*/!Input), Input(Input),
        BeforeRun(BeforeRun) {}

  json::Object problem(const Problem &P);

  /// The metadata nodes by the numbers that they have in the text.
  std::map<unsigned, TrackingMDNodeRef> Written;
  /// Must be called when a change of the module has renumbered its nodes.
  void forgetPrintedNumbers() { WrittenByPrintedName.clear(); }

private:
  json::Object subject(const ProblemSite &S, const Function *Around);
  std::string name(const Value &V);
  std::optional<unsigned> writtenNumber(StringRef PrintedName);

  ModuleSlotTracker Numbers;
  StringMap<unsigned> WrittenByPrintedName;
  const PositionMap *Input, *BeforeRun;
};

/// "one def", "3 phis"
std::string counted(size_t Count, StringRef Noun);

} // namespace passlens

#endif
