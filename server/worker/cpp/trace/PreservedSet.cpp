// Probes and sends each distinct PreservedAnalyses once.

#include "trace/PreservedSet.h"
#include "trace/InvalidationProbe.h"

using namespace passlens;

const PreservedSet &PreservedSetTable::on(const PreservedAnalyses &PA,
                                          Level L) {
  auto [Entry, IsNew] = ByHash.try_emplace(hash_combine(compat::hashOf(PA), L));
  PreservedSet &V = Entry->second;
  if (!IsNew)
    return V;
  V.Id = ByHash.size() - 1;
  V.PreservesAll = PA.areAllPreserved();
  V.PreservesNone = compat::preservesNothing(PA);
  V.PreservesCFG = V.PreservesAll || compat::namesSet(PA, CFGAnalyses::ID());

  json::Array Preserved, Invalidated;
  for (const ProbeResult &J : InvalidationProbe::get().probe(PA, L)) {
    unsigned Id = Writer.name(J.Analysis);
    if (J.Kind == ProbeResult::Preserved) {
      Preserved.push_back(Id);
      continue;
    }
    json::Value Cause = "not_preserved";
    if (J.Kind == ProbeResult::WithProxy)
      Cause = "cleared_with_proxy";
    else if (J.Kind == ProbeResult::Dependency)
      Cause = json::Object{{"dependency", Writer.name(J.With)}};
    Invalidated.push_back(json::Array{Id, Cause});
    V.Invalidated.try_emplace(J.Analysis, std::move(Cause));
  }
  send("preserved_set", json::Object{{"all", V.PreservesAll},
                                     {"cfg", V.PreservesCFG},
                                     {"preserved", std::move(Preserved)},
                                     {"invalidated", std::move(Invalidated)}});
  return V;
}

const PreservedSet &
PreservedSetTable::ofCached(bool PreservesAll, ArrayRef<unsigned> Preserved,
                            ArrayRef<unsigned> Invalidated) {
  auto [Entry, IsNew] =
      ByHash.try_emplace(hash_combine(PreservesAll, Preserved, Invalidated));
  PreservedSet &V = Entry->second;
  if (!IsNew)
    return V;
  V.Id = ByHash.size() - 1;
  V.PreservesAll = V.PreservesCFG = PreservesAll;
  V.PreservesNone = false;
  json::Array Causes;
  for (unsigned Id : Invalidated)
    Causes.push_back(json::Array{Id, "not_preserved"});
  send("preserved_set", json::Object{{"all", PreservesAll},
                                     {"cfg", PreservesAll},
                                     {"preserved", json::Array(Preserved)},
                                     {"invalidated", std::move(Causes)}});
  return V;
}
