// Turns the new pass manager's instrumentation callbacks into pass runs.

#ifndef PASSLENS_TRACE_NEWPMINSTRUMENTATION_H
#define PASSLENS_TRACE_NEWPMINSTRUMENTATION_H

#include "process/PassStack.h"
#include "trace/AnalysisCacheTracker.h"

namespace passlens {

class NewPMInstrumentation : public TaggedPassListener {
public:
  /// Without a tracer, passes are only recorded for crash reports.
  NewPMInstrumentation(PassEnv &Env, TaggedPipeline &Pipeline, Tracer *Trace);

  /// Returns null without a tracer.
  const AnalysisCacheTracker *cacheTracker() const {
    return CacheTracker ? &*CacheTracker : nullptr;
  }
  /// If this is set, function and loop passes skip all other functions.
  const Function *OnlyFunction = nullptr;

private:
  /// Describes a pass or a pass manager that has begun and not yet ended.
  struct Frame {
    /// T is null for a plain pass manager inside an adaptor.
    const PassTag *T = nullptr;
    bool IsRun = false;
    /// This counts the untagged passes that have run in it on LatestUnit.
    unsigned Untagged = 0;
    const void *LatestUnit = nullptr;
  };

  bool shouldRun(const Function &F) override;
  void loopNestPassed(const LoopNest &Nest) override;
  void passReturned(const PreservedAnalyses &PA) override;
  void uninstrumentedPassBegins(const PassTag &T, StringRef Class,
                                const IRUnit &U) override;
  void uninstrumentedPassEnded(const PreservedAnalyses &PA) override;

  void before(StringRef Class, const compat::CallbackIR &IR, bool Skipped);
  void begin(const PassTag *T, StringRef Class, const IRUnit &U, bool Skipped);
  void after(const PreservedAnalyses &PA, const compat::CallbackIR *IR);
  const PassTag &tagFor(StringRef Class, const IRUnit &U);
  const PassInstance &instanceFor(const PassTag &T, StringRef Class,
                                  const IRUnit &U);

  PassEnv &Env;
  TaggedPipeline &Pipeline;
  Tracer *Trace;
  PassStack Stack;
  std::optional<AnalysisCacheTracker> CacheTracker;
  std::optional<PreservedSetTable> PreservedSets;
  SmallVector<Frame, 16> Frames{Frame()};
  DenseMap<const PassTag *, const PassInstance *> Instances;
  /// Holds the tags of passes inside containers that cannot be inspected, by
  /// container, position and class.
  std::map<std::tuple<const PassTag *, unsigned, std::string>, PassTag> Guessed;
};

} // namespace passlens

#endif
