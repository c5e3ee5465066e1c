// Parses a pipeline, and tags each pass with the element that it comes from.

#include "passes/TaggedPipeline.h"
#include "compat/Polly.h"
#include "passes/PluginLoader.h"
#include "passes/PollyPasses.h"
#include "llvm/Analysis/LoopNestAnalysis.h"

using namespace passlens;

static constexpr StringLiteral MarkerPrefix = "passlens-mark-";

static StringRef withoutTemplate(StringRef Class) {
  return Class.substr(0, Class.find('<'));
}

bool passlens::isAdaptorClass(StringRef Class) {
  return withoutTemplate(Class).ends_with("PassAdaptor");
}

bool passlens::isManagerClass(StringRef Class) {
  return withoutTemplate(Class).ends_with("PassManager");
}

/// `licm<allowspeculation>` is `licm`, but `print<ddg>` is a name of its own.
static std::string withoutParameters(StringRef Text) {
  StringRef Head = Text.take_until([](char C) { return C == '<' || C == '('; });
  if (is_contained({"require", "invalidate", "print", "verify"}, Head) &&
      Text.substr(Head.size()).starts_with("<"))
    return Text.substr(0, Text.find('>')).str() + ">";
  return Head.str();
}

namespace {
class ListenerHooks final : public compat::PassHooks {
  using UnitKind = compat::PassRef::UnitKind;

public:
  ListenerHooks(TaggedPipeline &Owner, UnitKind Kind)
      : Owner(Owner), Kind(Kind) {}

  bool willRun(void *IR) override {
    TaggedPassListener *Listener = Owner.Listener;
    if (Listener && Kind == UnitKind::LoopNest)
      Listener->loopNestPassed(*static_cast<LoopNest *>(IR));
    return !Listener || Kind != UnitKind::Function ||
           Listener->shouldRun(*static_cast<Function *>(IR));
  }
  void returned(const PreservedAnalyses &PA) override {
    if (Owner.Listener)
      Owner.Listener->passReturned(PA);
  }

private:
  TaggedPipeline &Owner;
  UnitKind Kind;
};

/// Reports the runs of a SCoP pass, since Polly's pass manager has no
/// instrumentation. The passes of one manager share RegionName.
class ScopPassHooks final : public compat::PassHooks {
public:
  ScopPassHooks(TaggedPipeline &Owner, const PassTag &T, StringRef Class,
                std::shared_ptr<std::string> RegionName, bool IsFirst)
      : Owner(Owner), T(T), Class(Class), RegionName(std::move(RegionName)),
        IsFirst(IsFirst) {}

  bool willRun(void *Scop) override {
    auto [F, Name] = compat::locateScop(Scop);
    // Code generation renames the region, so the first pass fixes the name.
    if (IsFirst)
      *RegionName = Name;
    IRUnit U;
    U.Level = Level::Other;
    U.Key = Scop;
    U.F = F;
    U.Name = *RegionName;
    Owner.Listener->uninstrumentedPassBegins(T, Class, U);
    return true;
  }
  void returned(const PreservedAnalyses &PA) override {
    Owner.Listener->passReturned(PA);
  }
  void invalidated(const PreservedAnalyses &PA) override {
    Owner.Listener->uninstrumentedPassEnded(PA);
  }

private:
  TaggedPipeline &Owner;
  const PassTag &T;
  StringRef Class;
  std::shared_ptr<std::string> RegionName;
  bool IsFirst;
};
} // namespace

unsigned TaggedPipeline::tagInside(compat::PassRef &Pass, PassTag &T, Role R) {
  compat::PassContents Inside = Pass.contents();
  if (compat::PassRef *Adapted = Inside.Adapted.get()) {
    T.Name = Inside.AdaptorName;
    T.UsesMemorySSA = T.Name == "loop-mssa";
    tagAll(Inside.Canonicalization, T.Element, Role::Implicit);
    if (!tagOf(Adapted->className()))
      if (std::optional<compat::PassList> Passes = Adapted->passesIfManager())
        return tagAll(*Passes, T.Element, R);
    return tag(*Adapted, T.Element, R);
  }
  if (!Inside.OnScops)
    return std::max(tagAll(Inside.Members, T.Element, Role::Member), 1U);
  auto RegionName = std::make_shared<std::string>();
  unsigned Count = 0;
  for (const auto &OnScop : *Inside.OnScops) {
    StringRef Class = OnScop->className();
    OnScop->wrap(Class, std::make_unique<ScopPassHooks>(
                            *this, tagOnScop(T, Count, Class), Class,
                            RegionName, Count == 0));
    ++Count;
  }
  return std::max(Count, 1U);
}

/// Polly's parser accepts no markers, but makes one pass of each element. It
/// infers its adaptor only around a whole pipeline.
const PassTag &TaggedPipeline::tagOnScop(const PassTag &Adaptor,
                                         unsigned Position, StringRef Class) {
  ArrayRef<unsigned> Inside;
  if (Adaptor.Role != Role::Member)
    Inside =
        childrenOf(Adaptor.Role == Role::Written ? Adaptor.Element : NoElement);
  if (Position < Inside.size())
    return Tags.emplace_back(
        PassTag{Inside[Position], Role::Written, nameOf(Inside[Position])});
  return Tags.emplace_back(
      PassTag{Adaptor.Element, Role::Member, Env.nameOfClass(Class).str()});
}

unsigned TaggedPipeline::tag(compat::PassRef &Pass, unsigned Element, Role R) {
  StringRef Class = Pass.className();
  if (const PassTag *Known = tagOf(Class))
    return Known->NumLeaves;
  PassTag &T = Tags.emplace_back();
  T.Element = Element;
  T.Role = R;
  T.IsPlugin = isFromPlugin(Class);
  T.Object = Pass.address();
  T.IsLoopNestPass = Pass.unitKind() == compat::PassRef::UnitKind::LoopNest;
  // In `function(licm)` the element is licm, and LLVM adds the adaptor.
  if (R == Role::Written && isAdaptorClass(Class) &&
      All[Element].Children.empty())
    T.Role = Role::Implicit;
  T.NumLeaves = tagInside(Pass, T, T.Role == Role::Written ? Role::Member : R);

  if (T.Role == Role::Written) {
    T.Name = nameOf(Element);
  } else if (T.Name.empty()) {
    if (Class.contains('<') && pollyNameOf(Class).empty()) {
      raw_string_ostream OS(T.Name);
      Pass.print(OS, [&](StringRef C) { return Env.nameOfClass(C); });
    } else {
      T.Name = Env.nameOfClass(Class);
    }
    if (T.Name != Class)
      T.Name = withoutParameters(T.Name);
  }
  StringRef OwnName = Texts.emplace_back(Class);
  ByName[OwnName.data()] = &T;
  Pass.wrap(OwnName, std::make_unique<ListenerHooks>(*this, Pass.unitKind()));
  return T.NumLeaves;
}

unsigned TaggedPipeline::tagAll(const compat::PassList &Passes,
                                unsigned Element, Role R) {
  unsigned NumLeaves = 0;
  for (const auto &Pass : Passes)
    NumLeaves += tag(*Pass, Element, R);
  return NumLeaves;
}

void TaggedPipeline::tagRest(ModulePassManager &MPM, unsigned Element, Role R) {
  tagAll(compat::passesOf(MPM), Element, R);
}

void TaggedPipeline::mark(const compat::PassList &Passes, unsigned Element) {
  size_t Added =
      count_if(Passes, [&](auto &Pass) { return !tagOf(Pass->className()); });
  tagAll(Passes, Element, Added == 1 ? Role::Written : Role::Member);
}

template <typename ManagerT> void TaggedPipeline::parseMarkers() {
  PB.registerPipelineParsingCallback(
      [this](StringRef Name, ManagerT &PM,
             ArrayRef<PassBuilder::PipelineElement>) {
        unsigned Element;
        if (!Name.consume_front(MarkerPrefix) ||
            Name.getAsInteger(10, Element) || Element >= All.size())
          return false;
        mark(compat::passesOf(PM), Element);
        return true;
      });
}

TaggedPipeline::TaggedPipeline(PassEnv &Env) : Env(Env), PB(Env.PB) {
  parseMarkers<ModulePassManager>();
  parseMarkers<CGSCCPassManager>();
  parseMarkers<FunctionPassManager>();
  parseMarkers<LoopPassManager>();
}

/// Returns whether LLVM itself parses the contents, as markers require.
static bool acceptsMarkers(StringRef Name) {
  return is_contained({"module", "cgscc", "devirt", "function", "loop",
                       "loop-mssa", "coro-cond", "repeat"},
                      withoutTemplate(Name));
}

/// Splits the text into elements as LLVM does, and returns it with markers.
std::string TaggedPipeline::split(StringRef Pipeline) {
  All.clear();
  TopLevel.clear();
  std::string Marked;
  unsigned Open = NoElement;
  auto Close = [&](unsigned Id) {
    for (unsigned P = All[Id].Parent; P != NoElement; P = All[P].Parent)
      if (!acceptsMarkers(All[P].Name))
        return;
    Marked += ("," + MarkerPrefix + Twine(Id)).str();
  };
  do {
    StringRef Name = Pipeline.take_front(Pipeline.find_first_of(",()"));
    Pipeline = Pipeline.drop_front(Name.size());
    unsigned Id = All.size();
    All.push_back({Name, Open, {}});
    (Open == NoElement ? TopLevel : All[Open].Children).push_back(Id);
    Marked += Name;
    if (Pipeline.consume_front("(")) {
      Marked += '(';
      Open = Id;
      continue;
    }
    Close(Id);
    while (Open != NoElement && Pipeline.consume_front(")")) {
      Marked += ')';
      Close(Open);
      Open = All[Open].Parent;
    }
    if (!Pipeline.consume_front(","))
      break;
    Marked += ',';
  } while (true);
  return Marked + Pipeline.str();
}

Error TaggedPipeline::parse(ModulePassManager &MPM, StringRef Pipeline) {
  Pipeline = Texts.emplace_back(Pipeline);
  if (Error E = checkPollyParameters(PB, Pipeline))
    return E;
  size_t Before = compat::passesOf(MPM).size();
  if (Error E =
          PB.parsePassPipeline(MPM, Texts.emplace_back(split(Pipeline)))) {
    // Either the text is wrong, and the message must not show markers, or a
    // plugin parses all of it and does not know them.
    consumeError(std::move(E));
    compat::keepPasses(MPM, 0, Before);
    if (Error Plain = PB.parsePassPipeline(MPM, Pipeline))
      return Plain;
  }
  // The untagged rest are adaptors that LLVM inferred from the first name.
  tagRest(MPM, 0, Role::Implicit);
  return Error::success();
}

std::optional<size_t> TaggedPipeline::passesBefore(ModulePassManager &MPM,
                                                   unsigned Count) const {
  if (Count > TopLevel.size())
    return std::nullopt;
  unsigned FirstAfter = Count < TopLevel.size() ? TopLevel[Count] : All.size();
  size_t Passes = 0;
  for (const auto &Pass : compat::passesOf(MPM)) {
    const PassTag &T = *tagOf(Pass->className());
    if (T.Role == Role::Implicit && T.Element == 0)
      return std::nullopt;
    if (T.Role == Role::Epilogue ||
        (T.Element != NoElement && T.Element >= FirstAfter))
      break;
    ++Passes;
  }
  return Passes;
}

std::string TaggedPipeline::nameOf(unsigned Element) const {
  return withoutParameters(All[Element].Name);
}

std::optional<unsigned> TaggedPipeline::findElement(StringRef Name,
                                                    unsigned Position) const {
  std::optional<unsigned> Found;
  for (unsigned Id = 0; Id < All.size(); ++Id) {
    if (nameOf(Id) != Name)
      continue;
    ArrayRef<unsigned> Siblings = childrenOf(All[Id].Parent);
    if (Position < Siblings.size() && Siblings[Position] == Id)
      return Id;
    Found = Found.value_or(Id);
  }
  return Found;
}
