// Attaches a job's observers and sends its output, under either pass manager.

#ifndef PASSLENS_DRIVER_OPTJOB_H
#define PASSLENS_DRIVER_OPTJOB_H

#include "driver/OptModule.h"
#include "trace/AnalysisCacheTracker.h"

namespace passlens {

/// Answers a Run request, and returns only if the job pauses.
void runJob(OptModule &S, const json::Object &Fields);

class MiscompileAuditor;

class OptJob {
public:
  enum class Format { None, Text, Bitcode };

  /// Fields is the protocol's Job, and must outlive this object.
  OptJob(OptModule &S, const json::Object &Fields);

  bool isTraced() const { return stringField(Fields, "watch") != "nothing"; }
  /// Env and CacheTracker are null under the legacy pass manager.
  void addObservers(Tracer &Trace, PassEnv *Env,
                    const AnalysisCacheTracker *CacheTracker);

  Format format() const;
  /// Returns the stream to which the last pass writes the module.
  raw_ostream &output();
  /// Returns whether the job wants everything that opt would print.
  bool wantsStream() const { return Self.Crash->WantsStream; }
  [[noreturn]] void finish(Tracer *Trace);

  OptModule &S;
  const json::Object &Fields;

private:
  /// The tracer owns this observer.
  MiscompileAuditor *Miscompiles = nullptr;
  bool WantsModule;
  std::string ModuleText;
  raw_string_ostream ModuleStream{ModuleText};
};

/// These run a job under the new and under the legacy pass manager.
void runPipeline(OptJob &J);
[[noreturn]] void runLegacyPasses(OptJob &J);

} // namespace passlens

#endif
