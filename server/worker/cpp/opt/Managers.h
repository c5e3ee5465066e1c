// The pass builder, analysis managers and instrumentation, set up as in opt.

#ifndef PASSLENS_OPT_MANAGERS_H
#define PASSLENS_OPT_MANAGERS_H

#include "opt/Session.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Transforms/Utils/Debugify.h"

namespace passlens {

/// What -debugify-each and its kin collect.
struct DebugInfoChecks {
  DebugifyStatsMap Statistics;
  DebugInfoPerPass Before;
};

class Managers {
public:
  /// Enough to parse pipelines. The session need not have a module.
  explicit Managers(Session &S);
  /// Adds what running a pipeline takes.
  void prepareToRun();
  /// Part of prepareToRun.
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
  DebugInfoChecks DebugInfo;
  std::optional<StandardInstrumentations> Standard;

private:
  void addExtensionPoints();

  Session &S;
  DebugifyEachInstrumentation DebugifyEach;
};

/// Whether a project such as Polly is linked into this LLVM.
bool hasExtension(StringRef Name);

} // namespace passlens

#endif
