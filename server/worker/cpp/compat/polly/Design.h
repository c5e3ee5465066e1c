// Up to LLVM 21 Polly has a pass manager for SCoPs. Later it is one function
// pass that goes through phases. These macros tell the two designs apart.

#ifndef PASSLENS_COMPAT_POLLY_DESIGN_H
#define PASSLENS_COMPAT_POLLY_DESIGN_H

#include "polly/Polly.h"

#ifdef PASSLENS_POLLY
#if __has_include("polly/ScopPass.h")
#define PASSLENS_SCOP_PASSES
#else
#define PASSLENS_POLLY_PHASES
#endif
#endif

#endif
