// What jobs under both pass managers share: who watches, and what is sent back.

#ifndef PASSLENS_DRIVER_OPTJOB_H
#define PASSLENS_DRIVER_OPTJOB_H

#include "driver/OptModule.h"
#include "trace/AnalysisCacheTracker.h"

namespace passlens {

/// Answers a Run request. Returns only if the job pauses.
void runJob(OptModule &S, const json::Object &Fields);

class OptJob {
public:
  enum class Format { None, Text, Bitcode };

  /// Fields are those of the protocol's Job, and must outlive this.
  OptJob(OptModule &S, const json::Object &Fields);

  bool isTraced() const { return stringField(Fields, "watch") != "nothing"; }
  /// Gives the tracer the observers that the job asks for. Real and Lives are
  /// null under the legacy manager.
  void addObservers(Tracer &Trace, PassEnvironment *Env,
                    const AnalysisCacheTracker *CacheTracker) const;

  Format format() const;
  /// Where the pipeline's last pass writes the module.
  raw_ostream &output();
  /// Whether the output has all that opt prints, to its very end.
  bool wantsStream() const { return Self.Crash->WantsStream; }
  [[noreturn]] void finish(Tracer *Trace);

  OptModule &S;
  const json::Object &Fields;

private:
  bool WantsModule;
  std::string ModuleText;
  raw_string_ostream ModuleStream{ModuleText};
};

/// The two ways to run one.
void runPipeline(OptJob &J);
[[noreturn]] void runLegacyPasses(OptJob &J);

} // namespace passlens

#endif
