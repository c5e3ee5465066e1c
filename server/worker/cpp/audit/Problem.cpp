// Converts problems and the values that they point at to JSON.

#include "audit/Problem.h"
#include "process/Channel.h"
#include "llvm/IR/Instruction.h"

using namespace passlens;

static constexpr size_t MaxSites = 16, MaxTextLength = 2000;

json::Object ProblemSerializer::problem(const Problem &P) {
  json::Array Values;
  for (const ProblemSite &S : ArrayRef(P.Sites).take_front(MaxSites))
    Values.push_back(subject(S, P.F));
  json::Object Fields{{"kind", P.Kind},
                      {"detail", text(P.Detail)},
                      {"analyses", P.Analyses},
                      {"values", std::move(Values)}};
  if (P.F)
    Fields["function"] = text(name(*P.F));
  return Fields;
}

std::string ProblemSerializer::name(const Value &V) {
  std::string Name;
  raw_string_ostream OS(Name);
  if (!V.getType()->isVoidTy())
    V.printAsOperand(OS, /*PrintType=*/false, Numbers);
  return Name;
}

std::optional<unsigned>
ProblemSerializer::writtenNumber(StringRef PrintedName) {
  // The verifier numbers metadata as a new tracker of the whole module does.
  if (WrittenByPrintedName.empty() && !Written.empty()) {
    ModuleSlotTracker Now(Numbers.getModule());
    for (const auto &[Number, Node] : Written) {
      std::string Name;
      raw_string_ostream OS(Name);
      Node->printAsOperand(OS, Now);
      WrittenByPrintedName.try_emplace(Name, Number);
    }
  }
  auto It = WrittenByPrintedName.find(PrintedName);
  if (It == WrittenByPrintedName.end())
    return std::nullopt;
  return It->second;
}

json::Object ProblemSerializer::subject(const ProblemSite &S,
                                        const Function *Around) {
  if (const std::optional<MachineSite> &Site = S.Machine)
    return json::Object{
        {"kind", Site->Now.Instruction == ValuePos::None
                     ? "machine_block"
                     : "machine_instruction"},
        {"text", text(StringRef(S.Line).take_front(MaxTextLength))},
        {"function", text(name(*Around))},
        {"block", Site->Block},
        {"now", Site->Now},
        {"origin", Input ? Site->Origin : Site->Now}};
  if (!S.V) {
    StringRef Line = StringRef(S.Line).trim().take_front(MaxTextLength);
    json::Object Fields{{"kind", S.isNode() ? "metadata" : "other"},
                        {"name", text(S.isNode() ? Line.split(' ').first : "")},
                        {"text", text(Line)}};
    if (S.isNode())
      Fields["written_number"] = writtenNumber(Line.split(' ').first);
    if (Around && Line.starts_with("#dbg_"))
      Fields["function"] = text(name(*Around));
    return Fields;
  }
  const auto *I = dyn_cast<Instruction>(S.V);
  const auto *A = dyn_cast<Argument>(S.V);
  const BasicBlock *BB = I ? I->getParent() : dyn_cast<BasicBlock>(S.V);
  const Function *F = BB  ? BB->getParent()
                      : A ? A->getParent()
                          : dyn_cast<Function>(S.V);
  if (F && (BB || A))
    Numbers.incorporateFunction(*F);

  std::string Text;
  raw_string_ostream OS(Text);
  if (I)
    I->print(OS, Numbers);
  else
    S.V->printAsOperand(OS, /*PrintType=*/true, Numbers);
  std::optional<ValuePos> Now = positionOf(*S.V);
  json::Object Fields{
      {"kind", I                       ? "instruction"
               : BB                    ? "block"
               : A                     ? "argument"
               : isa<GlobalValue>(S.V) ? "global"
                                       : "other"},
      {"name", text(name(*S.V))},
      {"text", text(StringRef(Text).trim().take_front(MaxTextLength))},
      {"now", Now},
      {"origin", Input ? Input->of(*S.V) : Now}};
  if (BeforeRun)
    Fields["before"] = BeforeRun->of(*S.V);
  if (F)
    Fields["function"] = text(name(*F));
  if (BB)
    Fields["block"] = text(name(*BB));
  if (S.Record) {
    Fields["kind"] = "debug_record";
    Fields["name"] = text(S.Record->About);
    Fields["record"] = S.Record->Index;
    Fields.erase("text");
    Fields.erase(S.Record->IsOld ? "now" : "origin");
    if (!S.Record->IsOld)
      Fields.erase("before");
  }
  return Fields;
}

std::string passlens::counted(size_t Count, StringRef Noun) {
  static constexpr StringLiteral Words[] = {"no",    "one",  "two", "three",
                                            "four",  "five", "six", "seven",
                                            "eight", "nine"};
  return (Count < std::size(Words) ? Words[Count].str()
                                   : std::to_string(Count)) +
         " " + Noun.str() + (Count == 1 ? "" : "s");
}
