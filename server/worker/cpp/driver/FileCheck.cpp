// Answers FileCheck requests with LLVM's FileCheck library.

#include "driver/FileCheck.h"
#include "compat/FileCheck.h"
#include "process/Channel.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace passlens;

#ifdef PASSLENS_NO_FILECHECK

bool passlens::hasFileCheck() { return false; }

void passlens::runFileCheck(const json::Object &, StringRef) {
  reject("request", "FileCheck's library has not been built in this LLVM");
}

#else

bool passlens::hasFileCheck() { return true; }

/// A regular expression with back-references can take for ever.
static constexpr uint64_t FileCheckTimeoutMillis = 20000;

namespace {
class FileCheckRun {
public:
  explicit FileCheckRun(const FileCheckRequest &Request) : Checker(Request) {
    Sources.setDiagHandler(
        [](const SMDiagnostic &D, void *Run) {
          static_cast<FileCheckRun *>(Run)->noteError(D);
        },
        this);
  }

  json::Object run(StringRef Checks, StringRef Input, bool AllowEmpty) {
    ChecksId = add(Checks, "checks");
    if (!Checker.ValidateCheckPrefixes() ||
        Checker.readCheckFile(Sources, textOf(ChecksId)))
      return failure(StringRef(takePrinted()).trim());
    if (Input.empty() && !AllowEmpty)
      return failure("FileCheck's input is empty");

    InputId = add(Input, "<stdin>");
    std::vector<compat::CheckStep> Steps;
    bool Passed = compat::checkInput(Checker, Sources, InputId, Steps);
    json::Array Notes;
    for (const compat::CheckStep &Step : Steps)
      Notes.push_back(describe(Step));
    return json::Object{{"passed", Passed}, {"notes", std::move(Notes)}};
  }

private:
  /// FileCheck matches on copies with blanks folded and CRLF turned into LF.
  unsigned add(StringRef Text, StringRef Name) {
    SmallString<0> Storage;
    StringRef Folded = Checker.CanonicalizeFile(
        *MemoryBuffer::getMemBufferCopy(Text, Name), Storage);
    return Sources.AddNewSourceBuffer(
        MemoryBuffer::getMemBufferCopy(Folded, Name), SMLoc());
  }

  StringRef textOf(unsigned Id) {
    return Sources.getMemoryBuffer(Id)->getBuffer();
  }

  json::Value lineInChecks(SMLoc At) {
    if (!At.isValid() || Sources.FindBufferContainingLoc(At) != ChecksId)
      return nullptr;
    return Sources.FindLineNumber(At, ChecksId) - 1;
  }

  void noteError(const SMDiagnostic &D) {
    if (D.getKind() == SourceMgr::DK_Error && !FirstError)
      FirstError = json::Object{{"line", lineInChecks(D.getLoc())},
                                {"message", text(D.getMessage())}};
  }

  json::Object failure(StringRef Message) {
    Message.consume_front("error: ");
    return json::Object{{"passed", false},
                        {"notes", json::Array()},
                        {"error", FirstError.value_or(json::Object{
                                      {"message", text(Message)}})}};
  }

  json::Object describe(const compat::CheckStep &Step) {
    StringRef Input = textOf(InputId), Matched = Step.Matched;
    SMLoc Start =
        Step.Start.isValid() ? Step.Start : SMLoc::getFromPointer(Input.end());
    if (Step.Kind == "nearest")
      Matched =
          Input.substr(Start.getPointer() - Input.data()).split('\n').first;
    return json::Object{
        {"line", lineInChecks(Step.Directive)},
        {"kind", Step.Kind},
        {"input_line", Sources.FindLineNumber(Start, InputId) - 1},
        {"matched", text(Matched.take_front(4096))},
        {"note", text(Step.Note)}};
  }

  FileCheck Checker;
  SourceMgr Sources;
  unsigned ChecksId = 0, InputId = 0;
  std::optional<json::Object> FirstError;
};
} // namespace

void passlens::runFileCheck(const json::Object &Fields, StringRef Input) {
  auto List = [&](StringRef Key) {
    std::vector<StringRef> Items;
    if (const json::Array *Array = Fields.getArray(Key))
      for (const json::Value &Item : *Array)
        Items.push_back(Item.getAsString().value_or(""));
    return Items;
  };
  FileCheckRequest Request;
  Request.CheckPrefixes = List("prefixes");
  Request.CommentPrefixes = List("comment_prefixes");
  Request.ImplicitCheckNot = List("implicit_check_not");
  Request.GlobalDefines = List("defines");
  auto IsOn = [Switches = List("switches")](StringRef Name) {
    return is_contained(Switches, Name);
  };
  Request.AllowEmptyInput = IsOn("allow-empty");
  Request.AllowUnusedPrefixes = IsOn("allow-unused-prefixes");
  Request.AllowDeprecatedDagOverlap = IsOn("allow-deprecated-dag-overlap");
  Request.EnableVarScope = IsOn("enable-var-scope");
  Request.IgnoreCase = IsOn("ignore-case");
  Request.MatchFullLines = IsOn("match-full-lines");
  Request.NoCanonicalizeWhiteSpace = IsOn("strict-whitespace");
  // FileCheck records successful matches only if it is verbose.
  Request.Verbose = Request.VerboseVerbose = true;

  setTimeout(FileCheckTimeoutMillis);
  json::Object Result = FileCheckRun(Request).run(
      Fields.getString("checks").value_or(""), Input, Request.AllowEmptyInput);
  setTimeout(0);
  takePrinted();
  send("file_check", std::move(Result));
}

#endif
