// Searches a plugin's code and data for candidate pass names.

#include "passes/PluginStrings.h"
#include <link.h>

using namespace passlens;

static constexpr size_t MaxNameLength = 64;
/// This bounds the work on a plugin of many megabytes.
static constexpr size_t MaxWords = 200000;
/// The parts of a name are at most this many bytes of machine code apart.
static constexpr size_t MaxDistanceOfParts = 24;

static bool isInName(char C) {
  return isAlnum(C) || StringRef("-_.<>=").contains(C);
}

/// Many opcodes look like capital letters, so code is searched without those.
static bool isInLowerCaseName(char C) { return isInName(C) && !isUpper(C); }

namespace {
struct Segment {
  StringRef Bytes;
  bool IsCode;
};
} // namespace

static SmallVector<Segment> constantSegments(StringRef Path) {
  std::pair<StringRef, SmallVector<Segment>> Search{Path, {}};
  dl_iterate_phdr(
      [](dl_phdr_info *Library, size_t, void *Data) {
        auto &[Wanted, Found] = *static_cast<decltype(Search) *>(Data);
        if (Wanted != Library->dlpi_name)
          return 0;
        for (auto &Header : ArrayRef(Library->dlpi_phdr, Library->dlpi_phnum))
          if (Header.p_type == PT_LOAD &&
              (Header.p_flags & (PF_R | PF_W)) == PF_R)
            Found.push_back({{reinterpret_cast<const char *>(
                                  Library->dlpi_addr + Header.p_vaddr),
                              Header.p_filesz},
                             (Header.p_flags & PF_X) != 0});
        return 1;
      },
      &Search);
  return Search.second;
}

/// Adds the strings to Whole. A linker stores "riv" as the end of "print-riv",
/// so their ends go to Ends.
static void addStrings(const Segment &In, StringSet<> &Whole,
                       StringSet<> &Ends) {
  StringRef Rest = In.Bytes;
  while (!(Rest = Rest.drop_until(isInName)).empty()) {
    StringRef Word = Rest.take_while(isInName);
    Rest = Rest.drop_front(Word.size());
    bool IsTerminated = Rest.starts_with(StringRef("", 1));
    if (Word.size() < 2 || Word.size() > MaxNameLength ||
        Word.starts_with("_Z") || (!IsTerminated && Word.size() < 4) ||
        (In.IsCode && !IsTerminated))
      continue;
    Whole.insert(Word);
    for (size_t Start = 1; IsTerminated && Start + 1 < Word.size(); ++Start)
      Ends.insert(Word.drop_front(Start));
  }
}

/// Adds each way in which parts of at most Size bytes, near the start of Rest,
/// continue Name. A part as long as the one before may overlap it.
static void addContinuations(const std::string &Name, size_t Size,
                             StringRef Rest, StringSet<> &Words) {
  if (Name.size() > MaxNameLength || Words.size() > MaxWords)
    return;
  Words.insert(Name);
  for (size_t At = 0; At < std::min(MaxDistanceOfParts, Rest.size()); ++At)
    for (size_t Next = Size; Next; Next /= 2) {
      StringRef Part = Rest.substr(At, Next);
      if (Part.size() < Next || !all_of(Part, isInLowerCaseName))
        continue;
      for (size_t Overlap = 1; Overlap < Next; ++Overlap)
        if (StringRef(Name).ends_with(Part.take_front(Overlap)))
          Words.insert(Name + Part.drop_front(Overlap).str());
      addContinuations(Name + Part.str(), Next >= 8 ? Next : Next / 2,
                       Rest.drop_front(At + Next), Words);
    }
}

/// An optimising compiler turns `Name == "mba-add"` into comparisons with
/// integers of 8, 4, 2 or 1 bytes in the code, or with vectors of 16 in the
/// data. No string is left then.
static void addComparedWords(const Segment &In, StringSet<> &Words) {
  StringRef Bytes = In.Bytes;
  size_t Run = 0;
  for (size_t End = 1; End <= Bytes.size(); ++End) {
    Run = isInLowerCaseName(Bytes[End - 1]) ? Run + 1 : 0;
    for (size_t Size : {4, 8, 16}) {
      bool CanBeOperand =
          In.IsCode ? Size < 16 && Run < 2 * Size : Size == 16 && End % 16 == 0;
      if (Run < Size || !CanBeOperand)
        continue;
      std::string Part = Bytes.slice(End - Size, End).str();
      if (In.IsCode) {
        addContinuations(Part, Size, Bytes.drop_front(End), Words);
        continue;
      }
      // The two vectors of a name are neighbours, in either order.
      for (size_t Other : {End, End - 32}) {
        StringRef Tail = Bytes.substr(Other, 16).take_while(isInLowerCaseName);
        for (size_t Overlap = 0; Overlap <= Tail.size(); ++Overlap)
          if (StringRef(Part).ends_with(Tail.take_front(Overlap)))
            Words.insert(Part + Tail.drop_front(Overlap).str());
      }
    }
  }
}

/// `MBAAddPass` is likely to be called `mba-add`.
static std::string nameAfterClass(StringRef Class) {
  for (StringRef Suffix : {"Pass", "Printer", "Analysis"})
    Class.consume_back(Suffix);
  std::string Name = convertToSnakeFromCamelCase(Class);
  std::replace(Name.begin(), Name.end(), '_', '-');
  return Name;
}

static std::vector<std::string> shortestFirst(const StringSet<> &Words) {
  std::vector<std::string> List;
  for (StringRef Word : Words.keys())
    List.push_back(Word.str());
  sort(List, [](StringRef A, StringRef B) {
    return std::pair(A.size(), A) < std::pair(B.size(), B);
  });
  return List;
}

PluginStrings passlens::findPluginStrings(const PassPlugin &Plugin) {
  StringSet<> Strings, Compared, Names;
  for (const Segment &Each : constantSegments(Plugin.getFilename())) {
    addStrings(Each, Strings, Names);
    addComparedWords(Each, Compared);
  }
  std::vector<std::string> Stems = shortestFirst(Strings);
  for (StringRef Word : Strings.keys())
    if (isUpper(Word.front()))
      Stems.push_back(nameAfterClass(Word.split('<').first));

  // Names may be built as in `"bad-" + Name` or `formatv("print<{0}>", N)`.
  std::vector<std::string> Prefixes{"", "print<", "require<", "invalidate<"};
  for (const std::string &Stem : Stems)
    if (Stem.size() > 2 && isLower(Stem.front()) &&
        StringRef("-_<").contains(Stem.back()))
      Prefixes.push_back(Stem);
  for (StringRef End : Names.keys())
    if (all_of(End, isInLowerCaseName))
      Stems.push_back(End.str());
  for (const std::string &Prefix : Prefixes)
    for (const std::string &Stem : Stems)
      if (Prefix.empty() || Names.size() < MaxWords)
        Names.insert(Prefix + Stem +
                     (StringRef(Prefix).ends_with("<") ? ">" : ""));

  for (StringRef Word : Compared.keys()) {
    Strings.insert(Word);
    Names.insert(Word);
  }
  return {shortestFirst(Strings), shortestFirst(Names)};
}
