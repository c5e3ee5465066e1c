// Splits the verifier's output into messages.

#include "audit/VerifierOutput.h"

using namespace passlens;

namespace {
/// The verifier prints no newline after a type or an attribute, so the next
/// message or instruction follows on the same line. Each starts with its own
/// write, which lets this stream separate them.
class VerifierStream : public raw_ostream {
public:
  VerifierStream() : raw_ostream(/*unbuffered=*/true) {}
  std::string Text;

private:
  void write_impl(const char *Data, size_t Size) override {
    StringRef Piece(Data, Size), Line = StringRef(Text).substr(LineStart);
    bool AfterType = Line.size() > 1 && Line[0] == ' ' && Line[1] != ' ';
    bool StartsSentence = Size > 16 && isAlpha(Piece[0]) && Piece.contains(' ');
    if (AfterType && (StartsSentence || Piece.starts_with("  ")))
      LineStart = (Text += '\n').size();
    Text += Piece;
    if (size_t Break = Piece.rfind('\n'); Break != StringRef::npos)
      LineStart = Text.size() - Size + Break + 1;
  }
  uint64_t current_pos() const override { return Text.size(); }

  size_t LineStart = 0;
};
} // namespace

static bool isSentence(StringRef Line) {
  auto [First, Rest] = Line.split(' ');
  if (First.empty() || Rest.empty() || StringRef("<[{%$;").contains(First[0]))
    return false;
  // A sentence can start with a quoted name, as a list of attributes can.
  if (First[0] == '"')
    return Rest.count(' ') > 2 && Rest.find_first_of("\"=") == Rest.npos;
  if (First.starts_with("#dbg_"))
    return !First.contains('(');
  if (First[0] == '!')
    return !Rest.starts_with("= ") && First.find_first_of("({\"") == First.npos;
  bool IsType = (First[0] == 'i' && First.size() > 1 &&
                 all_of(First.drop_front(), isDigit)) ||
                First.starts_with("target(") ||
                is_contained({"ptr", "label", "half", "bfloat", "float",
                              "double", "fp128", "x86_fp80", "ppc_fp128",
                              "x86_amx", "token", "metadata"},
                             First);
  // "label requires a valid scope" is a sentence, and `label %exit` is not.
  return !IsType ||
         (Rest.contains(' ') && Rest.find_first_of("%@(") == Rest.npos);
}

std::vector<VerifierMessage>
passlens::parseVerifierOutput(function_ref<void(raw_ostream &)> Verify) {
  VerifierStream Output;
  Verify(Output);
  std::vector<VerifierMessage> All;
  for (StringRef Line : split(Output.Text, '\n')) {
    if (Line.empty())
      continue;
    if (All.empty() || isSentence(Line)) {
      All.push_back({Line.str(), {}});
      continue;
    }
    std::vector<std::string> &Items = All.back().Items;
    bool GoesOn = Line.starts_with("  ]") ||
                  (Line.starts_with("    ") && !Line.starts_with("    #dbg_"));
    if (GoesOn && !Items.empty())
      Items.back() += "\n" + Line.str();
    else
      Items.push_back(Line.str());
  }
  return All;
}
