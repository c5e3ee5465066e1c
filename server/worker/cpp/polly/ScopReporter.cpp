// Reports the SCoPs that Polly detects in a function.

#ifdef PASSLENS_POLLY

#include "polly/ScopReporter.h"
#include "compat/Instrumentation.h"
#include "llvm/Analysis/CFG.h"

using namespace passlens;

bool ScopReporter::isCandidate(const Function &F) {
  if (F.isDeclaration())
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Backedges;
  FindFunctionBackedges(F, Backedges);
  return polly::PollyProcessUnprofitable || !Backedges.empty();
}

static std::string keyOfScop(StringRef Function, StringRef Region) {
  return (Function + " " + Region).str();
}

void ScopReporter::note(StringRef Kind, const json::Object &Fields) {
  if (Kind == "scop") {
    Keys.push_back(keyOfScop(stringField(Fields, "function"),
                             stringField(Fields, "region")));
    // The real run has a model even if building it here times out.
    Modelled[Keys.back()] = Keys.size() - 1;
  } else if (Kind == "scop_model" && !Fields.get("shape")) {
    Modelled.erase(Keys[*Fields.getInteger("scop")]);
  }
}

ForkResult ScopReporter::runIsolated(PassEnv *Env, function_ref<void()> Work) {
  ForkResult Report = runInFork([&] {
    if (Env)
      compat::removeAnalysisCallbacks(Env->PIC);
    Work();
  });
  for (const auto &[Kind, Fields] : Report.Events) {
    note(Kind, Fields);
    // Other events are meant for the caller.
    if (StringRef(Kind).starts_with("scop") || Kind == "rejected_loop")
      send(Kind, json::Object(Fields));
  }
  return Report;
}

std::string
ScopReporter::printAstInFork(PassEnv *Env,
                             function_ref<polly::IslAstInfo &()> Get) {
  auto Print = [&] { send("ast", json::Object{{"text", printAst(Get())}}); };
  return stringField(runIsolated(Env, Print).find("ast"), "text");
}

std::optional<unsigned> ScopReporter::idOf(const Function &F,
                                           const Region &R) const {
  auto It = Modelled.find(keyOfScop(nameOf(F), R.getNameStr()));
  return It == Modelled.end() ? std::nullopt : std::optional(It->second);
}

std::optional<ValuePos> ScopReporter::originOf(const Value &V) const {
  std::optional<ValuePos> Own = Input.of(V);
  const auto *BB = dyn_cast<BasicBlock>(&V);
  if (Own || !BB)
    return Own;
  for (const Instruction &I : *BB)
    if (std::optional<ValuePos> P = Input.of(I))
      return ValuePos{P->Function, P->Block};
  return std::nullopt;
}

void ScopReporter::sendScop(const DetectionResult &D, const Region &R) {
  json::Array Members;
  for (const BasicBlock *BB : R.blocks())
    if (std::optional<ValuePos> P = originOf(*BB))
      Members.push_back(*P);
  json::Object Fields{{"run", D.RunId},
                      {"function", text(nameOf(D.F))},
                      {"origin", Input.of(D.F)},
                      {"region", text(R.getNameStr())},
                      {"blocks", std::move(Members)},
                      {"provenance", Blocks.provenanceOf(R)}};
  note("scop", Fields);
  send("scop", std::move(Fields));
}

void ScopReporter::describe(const DetectionResult &D) {
  unsigned First = Keys.size();
  for (const Region *R : D.SD)
    sendScop(D, *R);
  sendRejectedLoops(D);
  // Each model gets its own fork, so a crash or hang loses only that one.
  for (const Region *R : D.SD) {
    unsigned Id = First++;
    runIsolated(nullptr, [&] { sendModel(D, const_cast<Region &>(*R), Id); });
  }
}

#endif
