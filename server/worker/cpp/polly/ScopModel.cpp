// Reports the polyhedral model of one SCoP, in isl's notation.

#ifdef PASSLENS_POLLY

#include "compat/PollyDetection.h"
#include "polly/CodeGen/IslAst.h"
#include "polly/DependenceInfo.h"
#include "polly/ScopBuilder.h"
#include "polly/ScopReporter.h"
#include "polly/Support/GICHelper.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace passlens;

static constexpr size_t MaxStatementsOfModel = 64;
static constexpr size_t MaxTextOfModel = 16 << 10;
/// This limits the work on an AST that the pipeline itself may never build.
static constexpr unsigned long MaxIslOperations = 1000000;

static json::Value clipped(StringRef Text) {
  Text = Text.trim();
  if (Text.size() <= MaxTextOfModel)
    return text(Text);
  return text(Text.take_front(MaxTextOfModel).str() + " ...");
}

template <typename WriterT> static std::string written(WriterT Write) {
  std::string Text;
  raw_string_ostream OS(Text);
  Write(OS);
  return Text;
}

std::string passlens::printAst(polly::IslAstInfo &Ast) {
  if (Ast.getAst().is_null())
    return "";
  std::string Text = written([&](raw_ostream &OS) { Ast.print(OS); });
  // The first line names the SCoP.
  return clipped(StringRef(Text).split('\n').second).getAsString()->str();
}

static json::Object describeStatement(polly::ScopStmt &Statement) {
  json::Array Accesses;
  for (const polly::MemoryAccess *Access : Statement)
    Accesses.push_back(json::Object{
        {"kind", Access->isRead()        ? "read"
                 : Access->isMustWrite() ? "write"
                                         : "may_write"},
        {"scalar", Access->isScalarKind()},
        {"reduction",
         Access->isReductionLike() ? Access->getReductionOperatorStr() : ""},
        {"relation", clipped(Access->getAccessRelationStr())}});
  return json::Object{{"name", text(Statement.getBaseName())},
                      {"block", text(nameOf(*Statement.getEntryBlock()))},
                      {"domain", clipped(Statement.getDomainStr())},
                      {"schedule", clipped(Statement.getScheduleStr())},
                      {"accesses", std::move(Accesses)}};
}

/// Returns the array as a C declaration, with the IR value that it stands for.
static json::Value describeArray(const polly::ScopArrayInfo &Array) {
  std::string Text = written([&](raw_ostream &OS) { Array.print(OS); });
  StringRef Declaration = StringRef(Text).split(" //").first.trim();
  return clipped(Declaration.str() + " // " + nameOf(*Array.getBasePtr()));
}

static json::Object describeShape(polly::Scop &S) {
  json::Array Statements, Arrays, Parameters, Aliases;
  for (polly::ScopStmt &Statement : S)
    if (Statements.size() < MaxStatementsOfModel)
      Statements.push_back(describeStatement(Statement));
  for (const polly::ScopArrayInfo *Array : S.arrays())
    Arrays.push_back(describeArray(*Array));
  for (const SCEV *Parameter : S.parameters())
    Parameters.push_back(
        json::Array{text(S.getIdForParam(Parameter).get_name()),
                    clipped(to_string(*Parameter))});
  for (const auto &[Written, Read] : S.getAliasGroups()) {
    json::Array Group;
    for (const auto *Ranges : {&Written, &Read})
      for (const auto &Range : *Ranges)
        Group.push_back(text(Range.first.tuple_id(isl::dim::out).get_name()));
    Aliases.push_back(std::move(Group));
  }
  return json::Object{{"size", S.getSize()},
                      {"depth", S.getMaxLoopDepth()},
                      {"statements", std::move(Statements)},
                      {"arrays", std::move(Arrays)},
                      {"parameters", std::move(Parameters)},
                      {"alias_groups", std::move(Aliases)},
                      {"context", clipped(S.getContextStr())},
                      {"assumed", clipped(S.getAssumedContextStr())},
                      {"invalid", clipped(S.getInvalidContextStr())}};
}

static json::Array describeDependences(const polly::Dependences &Deps) {
  using Kind = polly::Dependences;
  json::Array All;
  for (auto [Name, Type] : {std::pair("RAW", Kind::TYPE_RAW),
                            {"WAR", Kind::TYPE_WAR},
                            {"WAW", Kind::TYPE_WAW},
                            {"reduction", Kind::TYPE_RED}})
    if (isl::union_map Map = Deps.getDependences(Type); !Map.is_empty())
      All.push_back(json::Array{Name, clipped(polly::stringFromIslObj(Map))});
  return All;
}

/// Polly tells what it assumes, and why, only in its remarks.
static void collectAssumption(const DiagnosticInfo *Diagnostic, void *List) {
  const auto *Remark = dyn_cast<OptimizationRemarkAnalysis>(Diagnostic);
  if (!Remark || Remark->getRemarkName() != "AssumpRestrict")
    return;
  std::string Message = Remark->getMsg();
  auto [Kind, Set] = StringRef(Message).split(":\t");
  json::Value Assumption = json::Array{text(Kind), clipped(Set)};
  auto &Assumptions = *static_cast<json::Array *>(List);
  if (!is_contained(Assumptions, Assumption))
    Assumptions.push_back(std::move(Assumption));
}

void passlens::sendModel(const DetectionResult &D, Region &R, unsigned Id) {
  Function &F = D.F;
  json::Array Assumptions;
  F.getContext().setDiagnosticHandlerCallBack(collectAssumption, &Assumptions);
  std::unique_ptr<polly::Scop> S;
  compat::DetectionInputs Inputs = compat::inputsOf(D.SD);
  if (D.SD.isMaxRegionInScop(R))
    S = polly::ScopBuilder(&R, D.FAM.getResult<AssumptionAnalysis>(F),
                           Inputs.AA, F.getDataLayout(),
                           D.FAM.getResult<DominatorTreeAnalysis>(F),
                           *D.SD.getLI(), D.SD, Inputs.SE, Inputs.Remarks)
            .getScop();
  json::Object Model{{"scop", Id}, {"assumptions", json::Array(Assumptions)}};
  if (S)
    Model["shape"] = describeShape(*S);
  // Each further part can take far longer, so the partial model is sent first.
  send("scop_model", json::Object(Model));
  if (!S)
    return;

  polly::DependenceAnalysis::Result Analysis{*S, {}};
  const polly::Dependences &Deps =
      Analysis.getDependences(polly::Dependences::AL_Statement);
  if (Deps.hasValidDependences())
    Model["dependences"] = describeDependences(Deps);
  send("scop_model", json::Object(Model));

  // Polly builds no AST for a SCoP that it has not improved.
  polly::PollyProcessUnprofitable = true;
  polly::IslMaxOperationsGuard Budget(S->getIslCtx().get(), MaxIslOperations);
  polly::IslAstInfo Ast(*S, Deps);
  Model["ast"] = printAst(Ast);
  if (!Budget.hasQuotaExceeded())
    send("scop_model", std::move(Model));
}

#endif
