// Converts FileCheck's match diagnostics of each LLVM version to one form.

#include "compat/FileCheck.h"
#include "compat/Detect.h"

#ifndef PASSLENS_NO_FILECHECK

// These exist from LLVM 23 on, where each kind of step is a class.
namespace llvm {
class FileCheckDiagList;
class MatchCustomNoteDiag;
class MatchFoundDiag;
class MatchFuzzyDiag;
class MatchNoneDiag;
} // namespace llvm

using namespace passlens;
using compat::CheckStep;
using compat::Deferred;

static StringRef textBetween(SMLoc Start, SMLoc End) {
  if (!Start.isValid() || !End.isValid())
    return "";
  return {Start.getPointer(), size_t(End.getPointer() - Start.getPointer())};
}

template <typename DiagT> static StringRef kindOfRecord(const DiagT &Diag) {
  switch (Diag.MatchTy) {
  case DiagT::MatchFoundAndExpected:
    return "matched";
  case DiagT::MatchFoundButExcluded:
    return "excluded";
  case DiagT::MatchFoundButWrongLine:
    return "wrong_line";
  case DiagT::MatchFoundButDiscarded:
    return "discarded";
  case DiagT::MatchFoundErrorNote:
    return "match_error";
  case DiagT::MatchNoneAndExcluded:
    return "absent";
  case DiagT::MatchNoneButExpected:
    return "not_found";
  case DiagT::MatchNoneForInvalidPattern:
    return "invalid_pattern";
  case DiagT::MatchFuzzy:
    break;
  }
  return "nearest";
}

template <typename DiagT>
static CheckStep stepOfRecord(const DiagT &Diag, SourceMgr &Sources,
                              unsigned InputId) {
  SMLoc Start = Sources.FindLocForLineAndColumn(InputId, Diag.InputStartLine,
                                                Diag.InputStartCol);
  SMLoc End = Sources.FindLocForLineAndColumn(InputId, Diag.InputEndLine,
                                              Diag.InputEndCol);
  bool IsMatch = Diag.MatchTy < DiagT::MatchNoneAndExcluded;
  return {kindOfRecord(Diag),
          Diag.CheckTy == Check::CheckEOF ? SMLoc() : Diag.CheckLoc, Start,
          IsMatch ? textBetween(Start, End) : "", Diag.Note};
}

template <typename DiagT> static StringRef kindOfResult(const DiagT &Result) {
  using Found = Deferred<MatchFoundDiag, DiagT>;
  using None = Deferred<MatchNoneDiag, DiagT>;
  if (const auto *Match = dyn_cast<Found>(&Result))
    return Match->getStatus() == Found::Success     ? "matched"
           : Match->getStatus() == Found::Excluded  ? "excluded"
           : Match->getStatus() == Found::WrongLine ? "wrong_line"
                                                    : "discarded";
  auto Status = cast<None>(Result).getStatus();
  return Status == None::Success    ? "absent"
         : Status == None::Expected ? "not_found"
                                    : "invalid_pattern";
}

template <typename DiagT> static CheckStep stepOfObject(const DiagT &Diag) {
  const auto &Result = Diag.getMatchResultDiag();
  CheckStep Step{kindOfResult(Result), Result.getCheckLoc(),
                 Result.getMatchRange().value_or(Result.getSearchRange()).Start,
                 "", ""};
  if (Result.getCheckTy() == Check::CheckEOF)
    Step.Directive = SMLoc();
  if (std::optional<SMRange> Match = Diag.getMatchRange()) {
    Step.Start = Match->Start;
    Step.Matched = textBetween(Match->Start, Match->End);
  }
  if (isa<Deferred<MatchFuzzyDiag, DiagT>>(Diag))
    Step.Kind = "nearest";
  if (const auto *Note =
          dyn_cast<Deferred<MatchCustomNoteDiag, DiagT>>(&Diag)) {
    Step.Note = Note->getNote();
    if (Note->isError())
      Step.Kind = "match_error";
  }
  return Step;
}

template <typename DiagT>
static bool checkAndRecord(Deferred<FileCheck, DiagT> &Checker,
                           SourceMgr &Sources, unsigned InputId,
                           std::vector<CheckStep> &Steps) {
  constexpr bool HasClasses = std::is_abstract_v<DiagT>;
  std::conditional_t<HasClasses, FileCheckDiagList, std::vector<DiagT>> Diags;
  bool Passed = Checker.checkInput(
      Sources, Sources.getMemoryBuffer(InputId)->getBuffer(), &Diags);
  for (const DiagT &Diag : Diags)
    if constexpr (HasClasses)
      Steps.push_back(stepOfObject(Diag));
    else
      Steps.push_back(stepOfRecord(Diag, Sources, InputId));
  return Passed;
}

bool compat::checkInput(FileCheck &Checker, SourceMgr &Sources,
                        unsigned InputId, std::vector<CheckStep> &Steps) {
  return checkAndRecord<FileCheckDiag>(Checker, Sources, InputId, Steps);
}

#endif
