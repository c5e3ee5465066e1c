// Finds Polly's analysis manager for SCoPs, which exists up to LLVM 21.

#ifndef PASSLENS_COMPAT_POLLYSCOPMANAGER_H
#define PASSLENS_COMPAT_POLLYSCOPMANAGER_H

#include "compat/LLVM.h"
#include "polly/ScopPass.h"

namespace passlens {

/// The registered proxy analysis owns the manager, and outlives its results.
inline polly::ScopAnalysisManager &scopManager(FunctionAnalysisManager &FAM) {
  using Proxy = polly::OwningScopAnalysisManagerFunctionProxy;
  using Model = detail::AnalysisPassModel<Function, Proxy,
                                          FunctionAnalysisManager::Invalidator>;
  return static_cast<Model &>(FAM.lookUpPass(Proxy::ID())).Pass.getManager();
}

} // namespace passlens

#endif
