// The pass builder, analysis managers and instrumentation, set up as in opt.

#ifndef PASSLENS_PASSES_PASSENVIRONMENT_H
#define PASSLENS_PASSES_PASSENVIRONMENT_H

#include "compat/LLVM.h"

namespace passlens {

class PassEnvironment {
public:
  /// Registers the passes of plugins and of Polly, after calling BeforePlugins.
  /// This is enough to parse pipelines.
  explicit PassEnvironment(
      TargetMachine *TM = nullptr, PipelineTuningOptions Tuning = {},
      std::optional<PGOOptions> PGO = std::nullopt,
      function_ref<void(PassBuilder &)> BeforePlugins = nullptr);

  void registerAnalyses();
  /// The pipeline name of a pass's or an analysis's class, or else the class.
  StringRef nameOfClass(StringRef Class);
  /// As -print-pipeline-passes spells it. That prints the class of a plugin's
  /// pass unless NamesPlugins is set.
  std::string spell(ModulePassManager &MPM, bool NamesPlugins = true);

  PassInstrumentationCallbacks PIC;
  // Outer managers clear inner ones as they go, so the order matters.
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder PB;
};

} // namespace passlens

#endif
