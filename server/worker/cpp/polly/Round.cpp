#ifdef PASSLENS_POLLY

#include "polly/Round.h"
#include "audit/Kept.h"
#include "compat/polly/Detection.h"
#include "polly/Support/GICHelper.h"
#include "process/Death.h"
#include "llvm/IR/Verifier.h"

using namespace passlens;

void passlens::sendStep(unsigned RunId, std::optional<unsigned> Scop,
                        StringRef Name, json::Value End) {
  send("scop_step", json::Object{{"run", RunId},
                                 {"scop", Scop},
                                 {"name", Name},
                                 {"end", std::move(End)}});
}

Round::Round(Survey &Known, Managers *Real, const Detected &D,
             polly::ScopInfo &Models)
    : Known(Known), Real(Real), D(D), Models(Models) {
  for (const Region *R : D.SD)
    if (std::optional<unsigned> Id = Known.idOf(D.F, *R))
      Members.insert({R, Member{*Id}});
}

std::optional<unsigned> Round::idOf(const Region &R) const {
  auto It = Members.find(&R);
  return It == Members.end() ? std::nullopt : std::optional(It->second.Id);
}

/// Printing an isl object can rearrange it, and so change the generated code.
std::string Round::digest(polly::Scop &S) {
  CopyReport Report = runInCopy([&] {
    std::string Text = polly::stringFromIslObj(S.getScheduleTree());
    raw_string_ostream OS(Text);
    S.print(OS, /*PrintInstructions=*/false);
    for (const polly::ScopStmt &Statement : S)
      OS << Statement.getInstructions().size() << ' ';
    send("digest", json::Object{{"hash", utohexstr(hash_value(Text))}});
  });
  return stringField(Report.find("digest"), "hash");
}

void Round::stepBegins(polly::Scop &S) {
  auto It = Members.find(&S.getRegion());
  if (It != Members.end() && !std::exchange(It->second.HadItsTurn, true))
    Digest = digest(S);
  OldBlocks.clear();
  for (const BasicBlock &BB : D.F)
    OldBlocks.insert(&BB);
}

void Round::stepEnds(const Step &Done, polly::Scop &S) {
  std::optional<unsigned> Id = idOf(S.getRegion());
  if (!Id)
    return;
  json::Object Fields{{"nanos", Done.Nanos},
                      {"generated", Done.Generated},
                      {"dependences", Done.ComputedDependences},
                      {"ast", Done.Ast}};
  if (Done.Generated) {
    Known.Blocks.generated(*Id, S.getRegion(), OldBlocks);
    inspectCode(Done, S.getRegion(), Fields);
  }
  // After code generation this is only for the next step to compare with.
  std::string Before = std::exchange(Digest, digest(S));
  Fields["changed"] = !Done.Generated && Before != Digest;
  sendStep(Done.RunId, Id, Done.Name, std::move(Fields));
}

/// Polly goes on to the next SCoP with these, whatever state they are in.
json::Array Round::findOutdated() {
  Fresh Now(D.F, Known.Library);
  json::Array Outdated;
  auto Hold = [&](StringRef Analysis, const auto &Kept) {
    MaybeMismatch M;
    survives([&] { M = check(Kept, Now); });
    if (M)
      Outdated.push_back(json::Array{Analysis, text(M->Detail)});
  };
  Hold("domtree", compat::inputsOf(D.SD).DT);
  Hold("loops", *D.SD.getLI());
  return Outdated;
}

void Round::findLosses(unsigned RunId, unsigned Culprit) {
  compat::refreshModels(Models);
  for (const auto &[R, M] : Members) {
    if (M.HadItsTurn || M.Loss || Models.getScop(const_cast<Region *>(R)))
      continue;
    json::Object Loss{{"run", RunId}, {"scop", M.Id}, {"by", Culprit}};
    const polly::RejectLog *Log = D.SD.lookupRejectionLog(R);
    if (Log && Log->hasErrors())
      Loss["obstacle"] = Known.obstacle(**Log->begin(), nullptr);
    send("loss", std::move(Loss));
  }
}

void Round::inspectCode(const Step &Done, const Region &R,
                        json::Object &Fields) {
  CopyReport Report = Known.aside(Real, [&] {
    send("code", json::Object{{"outdated", findOutdated()},
                              {"broke", verifyFunction(D.F)}});
    findLosses(Done.RunId, *idOf(R));
  });
  for (auto &[Key, Value] : Report.find("code"))
    Fields[Key] = Value;
  for (auto &[Kind, Loss] : Report.Events)
    for (auto &[Other, M] : Members)
      if (Kind == "loss" && Loss.getInteger("scop") == int64_t(M.Id))
        M.Loss = Loss;
}

void Round::finish() {
  for (auto &[R, M] : Members)
    if (M.Loss && !M.HadItsTurn)
      send("scop_lost", std::move(*M.Loss));
}

#endif
