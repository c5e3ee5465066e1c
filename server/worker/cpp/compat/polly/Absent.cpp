// Defines the functions of polly/Polly.h that have nothing to do on this LLVM.

#include "compat/Polly.h"
#include "polly/Polly.h"

using namespace passlens;

#ifndef PASSLENS_POLLY
void passlens::observePolly(Tracer &, const TargetLibraryInfoImpl &,
                            PassEnvironment *,
                            std::function<FunctionAnalysisManager &()>) {}
#endif

#ifndef PASSLENS_SCOP_PASSES
void passlens::auditPolly(AnalysisAuditor &, const PassRun &) {}
#endif
