// Maps each optimisation remark to a position in the input, and sends it.

#include "inspect/Remarks.h"
#include "compat/IR.h"
#include "process/Crash.h"
#include "trace/SyntheticLines.h"

using namespace passlens;

namespace {
class RemarkCollector : public DiagnosticHandler {
public:
  RemarkCollector(Tracer &Trace, ArrayRef<Function *> Followed);

private:
  /// Describes a block or an instruction of the input.
  struct Site {
    ValuePos At;
    /// This is the header of the innermost loop that contains the site.
    std::optional<ValuePos> Header;
    bool IsBranch;
    /// This heads the loop whose start location is this instruction's.
    std::optional<ValuePos> LocatedLoop = std::nullopt;
  };

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    // size-info would make LLVM count instructions around each pass.
    return Pass != "size-info";
  }
  bool isMissedOptRemarkEnabled(StringRef) const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool isAnyRemarkEnabled() const override { return true; }
  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override;

  const Site *siteOf(const DiagnosticLocation &Location) const;
  const Site *siteOf(const BasicBlock &BB) const;
  std::optional<ValuePos> subject(const DiagnosticInfoIROptimization &R) const;
  json::Array message(const DiagnosticInfoIROptimization &R) const;

  Tracer &Trace;
  std::unique_ptr<DiagnosticHandler> Earlier;
  DenseMap<unsigned, Site> ByLine;
  /// The key is the index of the function and of the block.
  DenseMap<std::pair<unsigned, unsigned>, Site> ByBlock;
};
} // namespace

void passlens::collectRemarks(Tracer &Trace, ArrayRef<Function *> Followed) {
  auto Collector = std::make_unique<RemarkCollector>(Trace, Followed);
  Trace.M.getContext().setDiagnosticHandler(std::move(Collector));
}

RemarkCollector::RemarkCollector(Tracer &Trace, ArrayRef<Function *> Followed)
    : Trace(Trace), Earlier(Trace.M.getContext().getDiagnosticHandler()) {
  for (Function *F : Followed) {
    DominatorTree DT(*F);
    LoopInfo LI(DT);
    for (const BasicBlock &BB : *F) {
      const Loop *L = LI.getLoopFor(&BB);
      auto Header = L ? Trace.Input.of(*L->getHeader()) : std::nullopt;
      ValuePos At = *Trace.Input.of(BB);
      ByBlock[{At.Function, At.Block}] = {At, Header, true};
      for (const Instruction &I : BB)
        if (auto Origin = Trace.Input.of(I); Origin && numberedLine(I))
          ByLine[numberedLine(I)] = {*Origin, Header, compat::isBranch(I)};
    }
    for (const Loop *L : LI.getLoopsInPreorder())
      if (DebugLoc Start = L->getStartLoc())
        if (auto It = ByLine.find(Start.getLine()); It != ByLine.end())
          It->second.LocatedLoop = Trace.Input.of(*L->getHeader());
  }
}

const RemarkCollector::Site *
RemarkCollector::siteOf(const DiagnosticLocation &Location) const {
  auto It = ByLine.find(Location.isValid() ? Location.getLine() : 0);
  return It == ByLine.end() ? nullptr : &It->second;
}

/// A block that a pass created gets the site of its last input instruction,
/// since a loop's first instructions may come from before the loop.
const RemarkCollector::Site *
RemarkCollector::siteOf(const BasicBlock &BB) const {
  if (std::optional<ValuePos> At = Trace.Input.of(BB)) {
    auto It = ByBlock.find({At->Function, At->Block});
    return It == ByBlock.end() ? nullptr : &It->second;
  }
  for (const Instruction &I : reverse(BB))
    if (auto It = ByLine.find(numberedLine(I)); It != ByLine.end())
      return &It->second;
  return nullptr;
}

static bool isLineOfAnEntry(const BasicBlock &BB, unsigned Line) {
  return any_of(predecessors(&BB), [&](const BasicBlock *From) {
    return !From->empty() && numberedLine(From->back()) == Line;
  });
}

/// Returns whether Line, that of BB's branch, could also locate a loop with the
/// header BB. A loop has the line of its entry branch, or else of its header.
static bool mayBeLineOfLoop(const BasicBlock &BB, unsigned Line) {
  return !BB.getSinglePredecessor() &&
         any_of(predecessors(&BB), [&](const BasicBlock *From) {
           return From != &BB &&
                  (From->empty() || !From->back().getDebugLoc() ||
                   numberedLine(From->back()) == Line);
         });
}

/// A remark on a loop has the header or the preheader as its block, and the
/// location of a branch to or from the header, or the one in the loop's
/// metadata. Any other remark has the location of its instruction.
std::optional<ValuePos>
RemarkCollector::subject(const DiagnosticInfoIROptimization &R) const {
  const auto *BB = dyn_cast_or_null<BasicBlock>(R.getCodeRegion());
  const Site *Exact = siteOf(R.getLocation());
  unsigned Line = R.getLocation().getLine();
  if (Exact && !Exact->IsBranch && !Exact->LocatedLoop &&
      !(BB && isLineOfAnEntry(*BB, Line)))
    return Exact->At;
  if (Exact && BB && !BB->empty() && BB->back().isTerminator() &&
      numberedLine(BB->back()) == Line) {
    if (Exact->LocatedLoop)
      return Exact->LocatedLoop;
    if (!mayBeLineOfLoop(*BB, Line))
      return Exact->At;
  }
  const Site *Around = BB ? siteOf(*BB) : nullptr;
  if (Around && Around->Header)
    return Around->Header;
  if (Exact)
    return Exact->At;
  if (!Around)
    return std::nullopt;
  ValuePos At{Around->At.Function};
  if (!BB->isEntryBlock())
    At.Block = Around->At.Block;
  return At;
}

json::Array
RemarkCollector::message(const DiagnosticInfoIROptimization &R) const {
  ArrayRef<DiagnosticInfoOptimizationBase::Argument> Arguments = R.getArgs();
  // LLVM does not print extra arguments, but some continue the sentence.
  size_t Extra = compat::printedArguments(R);
  if (Extra < Arguments.size() && Arguments[Extra].Key != "String")
    Arguments = Arguments.take_front(Extra);
  json::Array Parts;
  for (const auto &Argument : Arguments) {
    // The rest only names the line that the remark is shown on.
    if (Argument.Val == " at callsite ")
      break;
    const Site *Named = siteOf(Argument.Loc);
    bool IsLocation =
        Named && StringRef(Argument.Val)
                     .contains(":" + std::to_string(Argument.Loc.getLine()));
    Parts.push_back(
        json::Object{{"text", text(IsLocation ? "" : StringRef(Argument.Val))},
                     {"place", Named ? toJSON(Named->At) : nullptr}});
  }
  return Parts;
}

/// A remark has only a line and a column. This finds the location that they
/// come from, which also has the calls that it was inlined at.
static const DILocation *locationOf(const DiagnosticInfoIROptimization &R) {
  const auto *BB = dyn_cast_or_null<BasicBlock>(R.getCodeRegion());
  if (!BB || BB->empty())
    return nullptr;
  SmallVector<const Metadata *> Candidates;
  for (const Instruction &I : *BB)
    Candidates.push_back(I.getDebugLoc().get());
  for (const BasicBlock *From : predecessors(BB)) {
    if (From->empty())
      continue;
    Candidates.push_back(From->back().getDebugLoc().get());
    if (const MDNode *Id = From->back().getMetadata(LLVMContext::MD_loop))
      append_range(Candidates, Id->operands());
  }
  for (const Metadata *Candidate : Candidates)
    if (const auto *At = dyn_cast_or_null<DILocation>(Candidate);
        At && At->getLine() == R.getLocation().getLine() &&
        At->getColumn() == R.getLocation().getColumn())
      return At;
  return BB->back().getDebugLoc().get();
}

bool RemarkCollector::handleDiagnostics(const DiagnosticInfo &Diagnostic) {
  const auto *R = dyn_cast<DiagnosticInfoIROptimization>(&Diagnostic);
  if (!R)
    return Earlier->handleDiagnostics(Diagnostic);
  const PassRun *Running = Trace.innermost();
  std::optional<ValuePos> At, Call;
  const DILocation *Location = nullptr;
  // The remark may come after its block was deleted.
  if (!Running || R->isVerbose() || !runSafely([&] {
        At = subject(*R);
        Location = locationOf(*R);
      }))
    return true;
  for (unsigned Line :
       numberedLines(Location ? Location->getInlinedAt() : nullptr))
    if (auto It = ByLine.find(Line); It != ByLine.end())
      Call = It->second.At;
  if (!At && !Call)
    return true;
  // These two kinds say why a loop needs the user's consent to be vectorised.
  bool IsAnalysis =
      R->isAnalysis() || isa<OptimizationRemarkAnalysisFPCommute,
                             OptimizationRemarkAnalysisAliasing>(R);
  bool IsOnLoop = R->getPassName().starts_with("loop-") && !IsAnalysis;
  json::Object Fields{{"run", Running->Id},
                      {"kind", R->isPassed() ? "passed"
                               : IsAnalysis  ? "analysis"
                                             : "missed"},
                      {"place", At ? *At : *Call},
                      {"inlined_at", Call},
                      {"is_on_loop", IsOnLoop},
                      {"function", text(nameOf(R->getFunction()))},
                      {"source", sourcePositions(Location)},
                      {"message", message(*R)}};
  if (At && At->Instruction != ValuePos::None)
    Fields["header"] = siteOf(R->getLocation())->Header;
  send("remark", std::move(Fields));
  return true;
}
