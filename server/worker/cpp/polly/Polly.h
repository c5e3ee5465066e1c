// Declares what a driver needs to show, audit and restrict Polly's work,
// without including any of Polly's headers.

#ifndef PASSLENS_POLLY_POLLY_H
#define PASSLENS_POLLY_POLLY_H

#include "audit/AnalysisAuditor.h"

namespace passlens {

using FAMFactory = std::function<FunctionAnalysisManager &()>;

/// Makes Trace report SCoPs and what Polly does to them. Env is null under the
/// legacy pass manager, where CreateFAM provides the analyses in a fork.
void observePolly(Tracer &Trace, const TargetLibraryInfoImpl &Library,
                  PassEnv *Env, FAMFactory CreateFAM);

/// Verifies Polly's cached analyses after the pass run R.
void auditPolly(AnalysisAuditor &Audit, const PassRun &R);

/// Restricts the passes in MPM to the SCoP that starts at this block of F.
void restrictToScop(const Function *F, size_t Block, ModulePassManager &MPM);

} // namespace passlens

#endif
