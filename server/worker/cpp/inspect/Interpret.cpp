#include "inspect/Interpret.h"
#include "interpreter/Lower.h"
#include "passes/IRUnit.h"
#include "process/Channel.h"
#include "refinement/History.h"
#include "refinement/Witness.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace passlens;

void passlens::sendComparedPairs(const Module &M,
                                 const TargetLibraryInfoImpl &Library) {
  interp::Lowering Lowering(M, Library);
  interp::Program P = Lowering.lowerModule();
  SmallVector<std::pair<interp::SymbolId, interp::SymbolId>> Pairs;
  for (const Function &Source : M) {
    StringRef Suffix = Source.getName();
    if (!Suffix.consume_front("src") || Source.isDeclaration())
      continue;
    const Function *Target = M.getFunction(("tgt" + Suffix).str());
    if (Target && !Target->isDeclaration())
      Pairs.emplace_back(Lowering.symbol(Source), Lowering.symbol(*Target));
  }
  send("refinement", interp::searchWrittenPairs(P, Pairs));
}

/// Splits at the commas that are outside all brackets.
static SmallVector<StringRef> splitArguments(StringRef Text) {
  SmallVector<StringRef> Arguments;
  size_t Start = 0;
  int Depth = 0;
  for (auto [Index, C] : enumerate(Text)) {
    Depth += StringRef("<[{(").contains(C) - StringRef(">]})").contains(C);
    if (C == ',' && Depth == 0)
      Arguments.push_back(
          Text.slice(std::exchange(Start, Index + 1), Index).trim());
  }
  if (!Text.trim().empty())
    Arguments.push_back(Text.substr(Start).trim());
  return Arguments;
}

/// The text may leave out the type.
static Expected<interp::Lanes> parseArgument(StringRef Text,
                                             const Argument &Parameter,
                                             interp::Lowering &Lowering) {
  std::string Type;
  raw_string_ostream OS(Type);
  Parameter.getType()->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  const Module &M = *Parameter.getParent()->getParent();
  SMDiagnostic Diagnostic;
  const Constant *C = parseConstantValue(Text.str(), Diagnostic, M);
  if (!C)
    C = parseConstantValue(Type + " " + Text.str(), Diagnostic, M);
  if (C && C->getType() == Parameter.getType())
    if (std::optional<interp::Lanes> Value = Lowering.literal(*C))
      return *Value;
  return createStringError("`" + Text + "` is not a literal of type " + Type +
                           ", which " + nameOf(Parameter) + " needs" +
                           (C ? "" : ": " + Diagnostic.getMessage().str()));
}

void passlens::sendEvaluation(const Module &M,
                              const TargetLibraryInfoImpl &Library,
                              const json::Object &Request) {
  auto Refuse = [](const Twine &Why) {
    send("evaluation", json::Object{{"Err", text(Why.str())}});
  };
  auto Definitions = to_vector(make_pointer_range(make_filter_range(
      M, [](const Function &F) { return !F.isDeclaration(); })));
  size_t Position = Request.getInteger("function").value_or(0);
  if (Position >= Definitions.size())
    reject("request", "the module has no such function");
  const Function &F = *Definitions[Position];
  std::string Text = stringField(Request, "arguments");
  SmallVector<StringRef> Given = splitArguments(Text);
  if (Given.size() != F.arg_size())
    return Refuse(nameOf(F) + " takes " + Twine(F.arg_size()) +
                  (F.arg_size() == 1 ? " argument" : " arguments") + ", not " +
                  Twine(Given.size()));

  interp::Lowering Lowering(M, Library);
  interp::Program P = Lowering.lowerModule();
  SmallVector<std::optional<interp::Lanes>> Arguments(Given.size());
  for (auto [Index, Argument] : enumerate(Given)) {
    if (Argument == "_")
      continue;
    Expected<interp::Lanes> Value =
        parseArgument(Argument, *F.getArg(Index), Lowering);
    if (!Value)
      return Refuse(toString(Value.takeError()));
    Arguments[Index] = std::move(*Value);
  }
  send("evaluation",
       json::Object{
           {"Ok", interp::evaluateFunction(P, Lowering.symbol(F), Arguments)}});
}
