// Hides the differences between Polly's versions, and whether it is there.
//
// PASSLENS_POLLY is defined if LLVM has Polly and its headers are installed.
// Without them Polly's passes still run and are audited, but their SCoPs cannot
// be shown. Up to LLVM 21 Polly has a pass manager for SCoPs
// (PASSLENS_SCOP_PASSES). Later it is one function pass that runs a series of
// phases (PASSLENS_POLLY_PHASES).

#ifndef PASSLENS_COMPAT_POLLY_H
#define PASSLENS_COMPAT_POLLY_H

#include "compat/LLVM.h"

#ifdef PASSLENS_POLLY
#if __has_include("polly/ScopPass.h")
#define PASSLENS_SCOP_PASSES
#else
#define PASSLENS_POLLY_PHASES
#endif
#endif

namespace passlens::compat {

bool isPollyLinked();
bool hasPollyHeaders();
/// Returns whether Polly runs in phases. This works without Polly's headers.
bool hasPollyPhases();
std::vector<std::string> pollyPhaseNames();

/// Returns the function and the region name of a polly::Scop.
std::pair<Function *, std::string> locateScop(void *Scop);
/// Returns the SCoP and the class of each cached result of a SCoP analysis.
std::vector<std::pair<const void *, StringRef>>
cachedOnScops(FunctionAnalysisManager &FAM);
bool hasCachedScopDetection(FunctionAnalysisManager &FAM, Function &F);

} // namespace passlens::compat

#endif
