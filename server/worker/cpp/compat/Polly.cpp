// Answers questions about Polly for each of its versions, and without it.

#include "compat/Polly.h"
#include "compat/PassWrapper.h"

#ifdef PASSLENS_POLLY_PHASES
#include "polly/Pass/PhaseManager.h"
#endif
#ifdef PASSLENS_SCOP_PASSES
#include "compat/PollyScopManager.h"
#endif

using namespace passlens;

bool compat::isPollyLinked() {
#define HANDLE_EXTENSION(Name)                                                 \
  if (StringRef(#Name) == "Polly")                                             \
    return true;
#include "llvm/Support/Extension.def"
#undef HANDLE_EXTENSION
  return false;
}

bool compat::hasPollyHeaders() {
#ifdef PASSLENS_POLLY
  return true;
#else
  return false;
#endif
}

bool compat::hasPollyPhases() {
  // Polly's legacy passes were removed when the phases were added.
  return isPollyLinked() && !PassRegistry::getPassRegistry()->getPassInfo(
                                StringRef("polly-codegen"));
}

std::vector<std::string> compat::pollyPhaseNames() {
  std::vector<std::string> Names;
#ifdef PASSLENS_POLLY_PHASES
  using polly::PassPhase;
  for (PassPhase Phase :
       enum_seq_inclusive(PassPhase::PassPhaseFirst, PassPhase::PassPhaseLast))
    Names.push_back(polly::getPhaseName(Phase).str());
#endif
  return Names;
}

#ifdef PASSLENS_SCOP_PASSES
std::optional<compat::PassList>
compat::scopPassesOf(FunctionPassConcept &Pass) {
  using Adaptor = polly::FunctionToScopPassAdaptor<polly::ScopPassManager>;
  if (auto *Found = passAs<Adaptor>(Pass))
    return referToEach(Found->Pass.Passes);
  return std::nullopt;
}

std::pair<Function *, std::string> compat::locateScop(void *Scop) {
  auto &S = *static_cast<polly::Scop *>(Scop);
  return {&S.getFunction(), S.getRegion().getNameStr()};
}

std::vector<std::pair<const void *, StringRef>>
compat::cachedOnScops(FunctionAnalysisManager &FAM) {
  polly::ScopAnalysisManager &AM = scopManager(FAM);
  std::vector<std::pair<const void *, StringRef>> Cached;
  for (const auto &[S, Results] : AM.AnalysisResultLists)
    for (const auto &Result : Results)
      Cached.emplace_back(S, AM.lookUpPass(Result.first).name());
  return Cached;
}

bool compat::hasCachedScopDetection(FunctionAnalysisManager &FAM, Function &F) {
  return FAM.getCachedResult<polly::ScopAnalysis>(F);
}
#else
std::optional<compat::PassList> compat::scopPassesOf(FunctionPassConcept &) {
  return std::nullopt;
}

std::pair<Function *, std::string> compat::locateScop(void *) {
  llvm_unreachable("this Polly has no SCoP passes");
}

std::vector<std::pair<const void *, StringRef>>
compat::cachedOnScops(FunctionAnalysisManager &) {
  return {};
}

bool compat::hasCachedScopDetection(FunctionAnalysisManager &, Function &) {
  return false;
}
#endif
