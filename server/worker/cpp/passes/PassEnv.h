// Bundles the pass builder, analysis managers and instrumentation callbacks.

#ifndef PASSLENS_PASSES_PASSENV_H
#define PASSLENS_PASSES_PASSENV_H

#include "compat/LLVM.h"

namespace passlens {

class PassEnv {
public:
  /// Registers the passes of plugins and of Polly, after calling BeforePlugins.
  /// This is enough to parse pipelines.
  explicit PassEnv(TargetMachine *TM = nullptr,
                   PipelineTuningOptions Tuning = {},
                   std::optional<PGOOptions> PGO = std::nullopt,
                   function_ref<void(PassBuilder &)> BeforePlugins = nullptr);

  void registerAnalyses(bool ForCodeGen = false);
  /// Returns the pipeline name of a pass or analysis class, or else Class.
  StringRef nameOfClass(StringRef Class);
  /// Prints MPM as -print-pipeline-passes does. That prints the class of a
  /// plugin's pass, which NamesPlugins replaces with its name.
  std::string spell(ModulePassManager &MPM, bool NamesPlugins = true);

  PassInstrumentationCallbacks PIC;
  // Outer managers clear inner ones when destroyed, so the order matters.
  MachineFunctionAnalysisManager MFAM;
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder PB;
};

} // namespace passlens

#endif
