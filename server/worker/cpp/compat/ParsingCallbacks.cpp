// Calls the private pipeline parsing callbacks of a PassBuilder.

#include "compat/ParsingCallbacks.h"

using namespace passlens;

template <typename CallbacksT, typename ManagerT>
static bool anyAccepts(CallbacksT &Callbacks, StringRef Name, ManagerT &PM) {
  for (auto &Callback : Callbacks)
    if (Callback(Name, PM, {}))
      return true;
  return false;
}

bool compat::parseByCallbacks(PassBuilder &PB, StringRef Name,
                              ModulePassManager &PM) {
  return anyAccepts(PB.ModulePipelineParsingCallbacks, Name, PM);
}

bool compat::parseByCallbacks(PassBuilder &PB, StringRef Name,
                              CGSCCPassManager &PM) {
  return anyAccepts(PB.CGSCCPipelineParsingCallbacks, Name, PM);
}

bool compat::parseByCallbacks(PassBuilder &PB, StringRef Name,
                              FunctionPassManager &PM) {
  return anyAccepts(PB.FunctionPipelineParsingCallbacks, Name, PM);
}

bool compat::parseByCallbacks(PassBuilder &PB, StringRef Name,
                              LoopPassManager &PM) {
  return anyAccepts(PB.LoopPipelineParsingCallbacks, Name, PM);
}
