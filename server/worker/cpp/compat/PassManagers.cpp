// Lists the passes inside LLVM's pass managers and adaptors.

#include "compat/PassWrapper.h"
#include "llvm/Transforms/IPO/Inliner.h"

using namespace passlens;
using namespace passlens::compat;

PassList compat::passesOf(ModulePassManager &PM) {
  return referToEach(PM.Passes);
}

PassList compat::passesOf(CGSCCPassManager &PM) {
  return referToEach(PM.Passes);
}

PassList compat::passesOf(FunctionPassManager &PM) {
  return referToEach(PM.Passes);
}

PassList compat::passesOf(LoopPassManager &PM) {
  return referToEach(PM.LoopNestPasses, referToEach(PM.LoopPasses));
}

void compat::keepPasses(ModulePassManager &PM, size_t Begin, size_t End) {
  auto &Passes = PM.Passes;
  Passes.resize(std::min(End, Passes.size()));
  Passes.erase(Passes.begin(), Passes.begin() + std::min(Begin, Passes.size()));
}

template <typename AdaptorT>
static PassContents contentsOfAdaptor(AdaptorT &Adaptor, StringRef Name) {
  PassContents Inside;
  Inside.AdaptorName = Name;
  Inside.Adapted = referTo(Adaptor.Pass);
  return Inside;
}

PassContents compat::contentsOf(ModulePassConcept &Pass) {
  if (auto *Adaptor = passAs<ModuleToFunctionPassAdaptor>(Pass))
    return contentsOfAdaptor(*Adaptor, "function");
  if (auto *Adaptor = passAs<ModuleToPostOrderCGSCCPassAdaptor>(Pass))
    return contentsOfAdaptor(*Adaptor, "cgscc");
  PassContents Inside;
  if (auto *Inliner = passAs<ModuleInlinerWrapperPass>(Pass))
    Inside.Members =
        referToEach(Inliner->AfterCGMPM.Passes,
                    referToEach(Inliner->PM.Passes, passesOf(Inliner->MPM)));
  return Inside;
}

PassContents compat::contentsOf(CGSCCPassConcept &Pass) {
  if (auto *Adaptor = passAs<CGSCCToFunctionPassAdaptor>(Pass))
    return contentsOfAdaptor(*Adaptor, "function");
  if (auto *Adaptor = passAs<DevirtSCCRepeatedPass>(Pass))
    return contentsOfAdaptor(*Adaptor, "devirt");
  return {};
}

PassContents compat::contentsOf(FunctionPassConcept &Pass) {
  PassContents Inside;
  if (auto *Adaptor = passAs<FunctionToLoopPassAdaptor>(Pass)) {
    Inside = contentsOfAdaptor(*Adaptor,
                               Adaptor->UseMemorySSA ? "loop-mssa" : "loop");
    Inside.Canonicalization = passesOf(Adaptor->LoopCanonicalizationFPM);
  }
  Inside.OnScops = scopPassesOf(Pass);
  return Inside;
}
