// What takes the place of the parts of Polly that this LLVM lacks.

#include "compat/PassWrapper.h"
#include "compat/polly/Design.h"

using namespace passlens;

#ifndef PASSLENS_POLLY
void passlens::watchPolly(Tracer &, Session &, Managers *) {}
#endif

#ifndef PASSLENS_SCOP_PASSES
std::optional<compat::PassList> compat::scopPassesOf(FunctionPassConcept &) {
  return std::nullopt;
}

std::unique_ptr<compat::PassHooks>
passlens::announceScopPass(Elements &, const Tag &, StringRef,
                           std::shared_ptr<std::string>, bool) {
  return nullptr;
}

std::vector<std::pair<const void *, StringRef>>
passlens::cachedOnScops(FunctionAnalysisManager &) {
  return {};
}

bool passlens::hasDetection(FunctionAnalysisManager &, Function &) {
  return false;
}

MaybeMismatch passlens::checkDetection(FunctionAnalysisManager &, Fresh &) {
  return std::nullopt;
}

MaybeMismatch passlens::checkModels(FunctionAnalysisManager &, Fresh &) {
  return std::nullopt;
}
#endif
