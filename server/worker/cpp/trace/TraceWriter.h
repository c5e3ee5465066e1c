// Numbers a trace's analyses, IR units and pass instances, and sends each once.

#ifndef PASSLENS_TRACE_TRACEWRITER_H
#define PASSLENS_TRACE_TRACEWRITER_H

#include "passes/IRUnit.h"
#include "passes/TaggedPipeline.h"
#include "process/Channel.h"
#include "trace/ValuePos.h"

namespace passlens {

/// Describes one pass object in the pipeline. It is the protocol's
/// PassInstance.
struct PassInstance : PassTag {
  unsigned Id;
  std::string Class;
  passlens::Level Level;
  bool IsAdaptor;
};

class TraceWriter {
public:
  explicit TraceWriter(const PositionMap &Input) : Input(Input) {}

  unsigned name(StringRef Analysis);
  unsigned unit(const IRUnit &U);
  const PassInstance &addInstance(const PassInstance *Parent, const PassTag &T,
                                  StringRef Class, Level L, bool IsAdaptor);
  /// Loops are numbered afresh for each run of an adaptor.
  void forgetLoops() { LoopIds.clear(); }

private:
  const PositionMap &Input;
  StringMap<unsigned> Names, Units;
  DenseMap<const Loop *, unsigned> LoopIds;
  std::deque<PassInstance> Instances;
};

} // namespace passlens

#endif
