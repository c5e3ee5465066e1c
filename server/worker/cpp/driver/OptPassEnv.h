// Configures the pass builder, analyses and instrumentation from opt's flags.

#ifndef PASSLENS_DRIVER_OPTPASSENV_H
#define PASSLENS_DRIVER_OPTPASSENV_H

#include "driver/LoadedModule.h"
#include "passes/PassEnv.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Transforms/Utils/Debugify.h"

namespace passlens {

/// Holds what -debugify-each and the related flags collect.
struct DebugInfoChecks {
  DebugifyStatsMap Statistics;
  DebugInfoPerPass Before;
};

class OptPassEnv : public PassEnv {
public:
  /// This is enough to parse pipelines, and S need not have a module.
  explicit OptPassEnv(LoadedModule &S);

  /// Registers the analyses and the standard instrumentation.
  void prepareToRun();

  DebugInfoChecks DebugInfo;

private:
  LoadedModule &S;
  std::optional<StandardInstrumentations> Standard;
  DebugifyEachInstrumentation DebugifyEach;
};

} // namespace passlens

#endif
