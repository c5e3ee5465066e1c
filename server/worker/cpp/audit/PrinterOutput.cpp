// Normalizes the output of an analysis printer for comparison.

#include "audit/PrinterOutput.h"

using namespace passlens;

static constexpr size_t MaxShownLength = 100;

/// Matches `0x55d0c8a3e2b0`, also without `0x` or in decimal. IR constants and
/// counts are shorter, and a double has 16 digits.
static bool isAddress(StringRef Number) {
  bool IsMarked = Number.consume_front("0x");
  uint64_t Value;
  bool IsHex = IsMarked || !all_of(Number, isDigit) || Number.size() == 12;
  if (Number.getAsInteger(IsHex ? 16 : 10, Value))
    return false;
  return Value >= (IsMarked ? 1ULL << 20 : 1ULL << 40) && Value < 1ULL << 48;
}

/// An address may end a name, as in `Node0x55d0c8a3e2b0`.
static std::string withoutAddresses(StringRef Line) {
  std::string Plain;
  while (!Line.empty()) {
    StringRef Word = Line.take_while(isAlnum);
    if (size_t Mark = Word.find("0x"); Mark != 0)
      Word = Word.take_front(Mark);
    if (Word.empty())
      Word = Line.take_front();
    Plain += isAddress(Word) ? "<address>" : Word;
    Line = Line.drop_front(Word.size());
  }
  return Plain;
}

/// Matches `3:`, `3.`, `#3` or `[3]`, which number the lines of a list.
static bool isOrdinal(StringRef Word) {
  StringRef Number = Word.trim("#[]().:");
  return Number != Word && !Number.empty() && all_of(Number, isDigit);
}

static std::string sortedWords(StringRef Line) {
  if (auto [First, Rest] = Line.split(' '); !Rest.empty() && isOrdinal(First))
    Line = Rest;
  SmallVector<StringRef> Parts;
  SplitString(Line, Parts, " ,;|{}[]()");
  std::vector<std::string> Words;
  // Sorting must keep the arrow of `%a -> %b` with `%a`, and each key of `add:
  // 2, sub: 1` with its value.
  bool HasPairs =
      count_if(Parts, [](StringRef P) { return P.back() == ':'; }) >= 2;
  auto IsLink = [](StringRef P) { return is_contained({"->", "=>", "="}, P); };
  for (size_t I = 0; I < Parts.size(); ++I) {
    bool IsValue = I && HasPairs && Parts[I - 1].back() == ':' &&
                   isDigit(Parts[I].front());
    if (IsValue || (I && IsLink(Parts[I])))
      Words.back() += Parts[I];
    else
      Words.push_back(Parts[I].str());
  }
  sort(Words);
  return join(Words, " ");
}

PrinterOutput::PrinterOutput(StringRef Text) {
  for (StringRef Written : split(Text, '\n')) {
    std::string Plain = withoutAddresses(Written);
    SmallVector<StringRef> Words;
    SplitString(Plain, Words);
    if (Words.empty())
      continue;
    std::string Shown = join(Words, " ");
    std::string Key = sortedWords(Shown);
    if (Shown.size() > MaxShownLength)
      Shown = Shown.substr(0, MaxShownLength) + "...";
    ++Counts[Key];
    Lines.push_back({std::move(Shown), std::move(Key)});
  }
}

unsigned PrinterOutput::countOf(const std::string &Key) const {
  auto Found = Counts.find(Key);
  return Found == Counts.end() ? 0 : Found->second;
}

std::optional<std::string>
PrinterOutput::firstLineMissingFrom(const PrinterOutput &Other) const {
  for (const Line &Each : Lines)
    if (countOf(Each.Key) > Other.countOf(Each.Key))
      return Each.Shown;
  return std::nullopt;
}

void PrinterOutput::keepCommonLines(const PrinterOutput &Other) {
  for (auto &[Key, Count] : Counts)
    Count = std::min(Count, Other.countOf(Key));
}
