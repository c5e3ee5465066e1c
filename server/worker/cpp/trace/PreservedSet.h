// Works out and sends which analyses each distinct PreservedAnalyses preserves.

#ifndef PASSLENS_TRACE_PRESERVEDSET_H
#define PASSLENS_TRACE_PRESERVEDSET_H

#include "trace/TraceWriter.h"

namespace passlens {

/// This is the protocol's PreservedSet.
struct PreservedSet {
  unsigned Id;
  bool PreservesAll, PreservesCFG, PreservesNone;
  /// Maps each invalidated analysis to the protocol's InvalidationCause.
  StringMap<json::Value> Invalidated;

  bool preserves(StringRef Analysis) const {
    return !Invalidated.count(Analysis);
  }
};

class PreservedSetTable {
public:
  explicit PreservedSetTable(TraceWriter &Writer) : Writer(Writer) {}
  const PreservedSet &on(const PreservedAnalyses &PA, Level L);
  /// Returns a set that covers only these cached analyses, given by their ids.
  /// Legacy and machine analyses cannot be probed when they are not cached.
  const PreservedSet &ofCached(bool PreservesAll, ArrayRef<unsigned> Preserved,
                               ArrayRef<unsigned> Invalidated);

private:
  TraceWriter &Writer;
  std::unordered_map<size_t, PreservedSet> ByHash;
};

} // namespace passlens

#endif
