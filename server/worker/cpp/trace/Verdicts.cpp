#include "trace/Verdicts.h"
#include "trace/Probe.h"
#include "llvm/ADT/StringExtras.h"

using namespace passlens;

const Verdict &Verdicts::on(const PreservedAnalyses &PA, Level L) {
  auto [Entry, IsNew] =
      ByClaim.try_emplace(hash_combine(compat::hashOf(PA), L));
  Verdict &V = Entry->second;
  if (!IsNew)
    return V;
  V.Id = ByClaim.size() - 1;
  V.ClaimsAll = PA.areAllPreserved();
  V.ClaimsNothing = compat::preservesNothing(PA);
  V.ClaimsCFG = V.ClaimsAll || compat::namesSet(PA, CFGAnalyses::ID());

  // As text, since building JSON values would cost more than the probing.
  std::string Kept, Lost;
  for (const Judgement &J : Probe::get().judge(PA, L)) {
    std::string Id = utostr(Log.name(J.Analysis));
    if (J.Fate == Judgement::Kept) {
      Kept.append(Kept.empty() ? "" : ",").append(Id);
      continue;
    }
    std::string &Cause = V.Lost[J.Analysis] = "\"not_claimed\"";
    if (J.Fate == Judgement::WithProxy)
      Cause = "\"cleared_with_proxy\"";
    else if (J.Fate == Judgement::Dependency)
      Cause = "{\"dependency\":" + utostr(Log.name(J.With)) + "}";
    Lost.append(Lost.empty() ? "[" : ",[").append(Id + "," + Cause + "]");
  }
  sendLine((Twine("{\"verdict\":{\"all\":") + toStringRef(V.ClaimsAll) +
            ",\"cfg\":" + toStringRef(V.ClaimsCFG) + ",\"kept\":[" + Kept +
            "],\"lost\":[" + Lost + "]}}\n")
               .str());
  return V;
}
