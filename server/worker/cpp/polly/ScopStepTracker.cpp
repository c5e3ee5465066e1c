// Reports what each of Polly's passes or phases does to a SCoP.

#ifdef PASSLENS_POLLY

#include "polly/ScopStepTracker.h"
#include "audit/VerifyAnalyses.h"
#include "compat/PollyDetection.h"
#include "polly/Support/GICHelper.h"
#include "process/Crash.h"
#include "llvm/IR/Verifier.h"

using namespace passlens;

void passlens::sendStep(unsigned RunId, std::optional<unsigned> Scop,
                        StringRef Name, json::Value End) {
  send("scop_step", json::Object{{"run", RunId},
                                 {"scop", Scop},
                                 {"name", Name},
                                 {"end", std::move(End)}});
}

ScopStepTracker::ScopStepTracker(ScopReporter &Reporter, PassEnv *Env,
                                 const DetectionResult &D,
                                 polly::ScopInfo &Models)
    : Reporter(Reporter), Env(Env), D(D), Models(Models) {
  for (const Region *R : D.SD)
    if (std::optional<unsigned> Id = Reporter.idOf(D.F, *R))
      Members.insert({R, Member{*Id}});
}

std::optional<unsigned> ScopStepTracker::idOf(const Region &R) const {
  auto It = Members.find(&R);
  return It == Members.end() ? std::nullopt : std::optional(It->second.Id);
}

/// Printing an isl object can change the generated code, so this needs a fork.
std::string ScopStepTracker::digest(polly::Scop &S) {
  ForkResult Report = runInFork([&] {
    std::string Text = polly::stringFromIslObj(S.getScheduleTree());
    raw_string_ostream OS(Text);
    S.print(OS, /*PrintInstructions=*/false);
    for (const polly::ScopStmt &Statement : S)
      OS << Statement.getInstructions().size() << ' ';
    send("digest", json::Object{{"hash", utohexstr(hash_value(Text))}});
  });
  return stringField(Report.find("digest"), "hash");
}

void ScopStepTracker::stepBegins(polly::Scop &S) {
  auto It = Members.find(&S.getRegion());
  if (It != Members.end() && !std::exchange(It->second.Visited, true))
    Digest = digest(S);
  OldBlocks.clear();
  for (const BasicBlock &BB : D.F)
    OldBlocks.insert(&BB);
}

void ScopStepTracker::stepEnds(const ScopStep &Done, polly::Scop &S) {
  std::optional<unsigned> Id = idOf(S.getRegion());
  if (!Id)
    return;
  json::Object Fields{{"nanos", Done.Nanos},
                      {"generated", Done.Generated},
                      {"dependences", Done.ComputedDependences},
                      {"ast", Done.Ast}};
  if (Done.Generated) {
    Reporter.Blocks.generated(*Id, S.getRegion(), OldBlocks);
    inspectCode(Done, S.getRegion(), Fields);
  }
  // After code generation the digest serves only as the next step's baseline.
  std::string Before = std::exchange(Digest, digest(S));
  Fields["changed"] = !Done.Generated && Before != Digest;
  sendStep(Done.RunId, Id, Done.Name, std::move(Fields));
}

/// Verifies the analyses that Polly reuses for the next SCoP.
json::Array ScopStepTracker::findStaleAnalyses() {
  RecomputedAnalyses Now(D.F, Reporter.Library);
  json::Array Outdated;
  auto Verify = [&](StringRef Analysis, const auto &Cached) {
    MaybeMismatch M;
    runSafely([&] { M = findMismatch(Cached, Now); });
    if (M)
      Outdated.push_back(json::Array{Analysis, text(M->Detail)});
  };
  Verify("domtree", compat::inputsOf(D.SD).DT);
  Verify("loops", *D.SD.getLI());
  return Outdated;
}

void ScopStepTracker::findInvalidatedScops(unsigned RunId, unsigned Culprit) {
  compat::refreshModels(Models);
  for (const auto &[R, M] : Members) {
    if (M.Visited || M.Invalidation || Models.getScop(const_cast<Region *>(R)))
      continue;
    json::Object Invalidation{{"run", RunId}, {"scop", M.Id}, {"by", Culprit}};
    const polly::RejectLog *Log = D.SD.lookupRejectionLog(R);
    if (Log && Log->hasErrors())
      Invalidation["reject_reason"] =
          Reporter.describeRejection(**Log->begin(), nullptr);
    send("invalidation", std::move(Invalidation));
  }
}

void ScopStepTracker::inspectCode(const ScopStep &Done, const Region &R,
                                  json::Object &Fields) {
  ForkResult Report = Reporter.runIsolated(Env, [&] {
    send("code", json::Object{{"stale_analyses", findStaleAnalyses()},
                              {"broke", verifyFunction(D.F)}});
    findInvalidatedScops(Done.RunId, *idOf(R));
  });
  for (auto &[Key, Value] : Report.find("code"))
    Fields[Key] = Value;
  for (auto &[Kind, Invalidation] : Report.Events)
    for (auto &[Other, M] : Members)
      if (Kind == "invalidation" &&
          Invalidation.getInteger("scop") == int64_t(M.Id))
        M.Invalidation = Invalidation;
}

void ScopStepTracker::finish() {
  for (auto &[R, M] : Members)
    if (M.Invalidation && !M.Visited)
      send("scop_invalidated", std::move(*M.Invalidation));
}

#endif
