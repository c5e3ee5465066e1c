// Chooses the output of a job of opt, and adds the observers that only opt has.

#ifndef PASSLENS_DRIVER_OPTJOB_H
#define PASSLENS_DRIVER_OPTJOB_H

#include "driver/ToolJob.h"

namespace passlens {

class OptJob : public ToolJob {
public:
  using ToolJob::ToolJob;

  enum class Format { None, Text, Bitcode };
  Format format() const;
  /// Returns the stream to which the last pass writes the module.
  raw_ostream &output();

private:
  void addOwnObservers(Tracer &Trace, PassEnv *Env, bool IsReplay) override;

  raw_string_ostream ModuleStream{ModuleText};
};

/// These run a job under the new and under the legacy pass manager.
void runPipeline(OptJob &J);
[[noreturn]] void runLegacyPasses(OptJob &J);

} // namespace passlens

#endif
