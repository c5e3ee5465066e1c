// What the rest of the worker needs of Polly, with none of Polly's headers.
//
// PASSLENS_POLLY is defined if the LLVM has Polly and those headers are
// installed. Without them Polly's passes still run and are audited, but their
// SCoPs cannot be seen.

#ifndef PASSLENS_POLLY_POLLY_H
#define PASSLENS_POLLY_POLLY_H

#include "audit/Fresh.h"
#include "audit/Problem.h"
#include "trace/Tracer.h"

namespace passlens {

/// Whether this worker can look into SCoPs.
bool seesScops();

/// The pipeline name of one of Polly's classes, which Polly tells nobody. Empty
/// for any other class.
StringRef pollyNameOf(StringRef Class);
/// Adds what the parser accepts of Polly's to the lists of the catalogue.
void listPolly(PassBuilder &PB, json::Array &Passes, json::Array &Analyses);
/// Polly's parser ends the process over a wrong parameter or flag. This says
/// whether it would.
Error checkPollyParameters(PassBuilder &PB, StringRef Pipeline);

/// Reports SCoPs, and what Polly does to them. Real is null under the legacy
/// manager.
void watchPolly(Tracer &Trace, Session &S, Managers *Real);
/// Has the passes in MPM see only the SCoP that starts at this block of F.
void singleOutScop(const Function *F, size_t Block, ModulePassManager &MPM);

/// Returns hooks that tell Owner's listener of each run of a pass on a SCoP,
/// since Polly's pass manager has no instrumentation. The passes of one manager
/// share RegionName, and the first of them sets it.
std::unique_ptr<compat::PassHooks>
announceScopPass(Elements &Owner, const Tag &T, StringRef Class,
                 std::shared_ptr<std::string> RegionName, bool IsFirst);

/// The cached results of SCoP analyses: each one's SCoP and class.
std::vector<std::pair<const void *, StringRef>>
cachedOnScops(FunctionAnalysisManager &FAM);
bool hasDetection(FunctionAnalysisManager &FAM, Function &F);
/// How the cached result of `polly-detect` or `polly-function-scops` differs
/// from the IR, if there is one.
MaybeMismatch checkDetection(FunctionAnalysisManager &FAM, Fresh &Now);
MaybeMismatch checkModels(FunctionAnalysisManager &FAM, Fresh &Now);

} // namespace passlens

#endif
