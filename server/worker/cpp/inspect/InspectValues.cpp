// Collects what the analyses know about a value or a memory access.

#include "compat/AnalysisResults.h"
#include "inspect/Inspector.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/WithCache.h"
#include "llvm/Support/KnownBits.h"

using namespace passlens;

/// Wider integers are skipped, since their digits take long to print.
static constexpr unsigned WidestInspected = 1024;

static std::string spellBits(const KnownBits &Known) {
  std::string Bits;
  for (unsigned Bit = Known.getBitWidth(); Bit--;)
    Bits += Known.Zero[Bit] ? '0' : Known.One[Bit] ? '1' : '?';
  return Bits;
}

static json::Value spellRange(const ConstantRange &Range, bool Signed) {
  if (Range.isFullSet() || Range.isEmptySet() ||
      (Signed ? Range.isSignWrappedSet() : Range.isWrappedSet()))
    return nullptr;
  APInt Least = Signed ? Range.getSignedMin() : Range.getUnsignedMin();
  APInt Most = Signed ? Range.getSignedMax() : Range.getUnsignedMax();
  return json::Array{toString(Least, 10, Signed), toString(Most, 10, Signed)};
}

json::Object Inspector::value(Value &V, Instruction *User) {
  Type *T = V.getType();
  std::string TypeName;
  raw_string_ostream OS(TypeName);
  T->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  json::Object Facts{{"type", text(TypeName)},
                     {"users", positions({V.user_begin(), V.user_end()})}};

  // A phi uses its operand at the end of another block.
  auto *I = dyn_cast<Instruction>(&V);
  Instruction *Context = User && !isa<PHINode>(User) ? User : I;
  if (!Context)
    Context = &F.getEntryBlock().front();
  DominatorTree &DT = get<DominatorTreeAnalysis>();
  // Unreachable code may refer to itself, which the analyses do not expect.
  if (!DT.isReachableFromEntry(Context->getParent()) ||
      !(T->isIntOrIntVectorTy() || T->isPtrOrPtrVectorTy()) ||
      T->getScalarSizeInBits() > WidestInspected)
    return Facts;

  AssumptionCache &AC = get<AssumptionAnalysis>();
  SimplifyQuery Query(F.getDataLayout(), &DT, &AC, Context);
  // Unlike computeKnownBits, this has the same signature in every version.
  KnownBits Known = WithCache<const Value *>(&V).getKnownBits(Query);
  ScalarEvolution &SE = get<ScalarEvolutionAnalysis>();
  if (T->isIntegerTy()) {
    const SCEV *Expression = SE.getSCEV(&V);
    ConstantRange OnPaths = get<LazyValueAnalysis>().getConstantRange(
        &V, Context, /*UndefAllowed=*/false);
    for (bool Signed : {false, true}) {
      ConstantRange Range = OnPaths;
      for (const ConstantRange &Other :
           {compat::constantRange(V, Signed, Query),
            Signed ? SE.getSignedRange(Expression)
                   : SE.getUnsignedRange(Expression)})
        Range = Range.intersectWith(Other, Signed ? ConstantRange::Signed
                                                  : ConstantRange::Unsigned);
      Facts[Signed ? "signed_range" : "unsigned_range"] =
          spellRange(Range, Signed);
    }
  }
  if (!Known.isUnknown() && !Known.hasConflict())
    Facts["known_bits"] = spellBits(Known);
  if (!SE.isSCEVable(T))
    return Facts;

  const SCEV *Expression = SE.getSCEV(&V);
  const auto *Opaque = dyn_cast<SCEVUnknown>(Expression);
  if (!Opaque || Opaque->getValue() != &V)
    Facts["evolution"] = printed(*Expression);
  if (Loop *L = I ? get<LoopAnalysis>().getLoopFor(I->getParent()) : nullptr) {
    const SCEV *Last = SE.getSCEVAtScope(Expression, L->getParentLoop());
    Facts["exit"] = json::Object{
        {"header", position(L->getHeader())},
        {"value", SE.isLoopInvariant(Last, L) ? printed(*Last) : nullptr}};
  }
  return Facts;
}

json::Value Inspector::writer(const MemoryAccess &Access) {
  const auto *Def = dyn_cast<MemoryUseOrDef>(&Access);
  if (!Def)
    return json::Object{{"phi", position(Access.getBlock())}};
  if (!Def->getMemoryInst())
    return "caller";
  return json::Object{{"instruction", position(Def->getMemoryInst())}};
}

json::Value Inspector::memory(Instruction &I) {
  if ((!I.mayReadOrWriteMemory() && !isa<CallBase>(I)) ||
      !get<DominatorTreeAnalysis>().isReachableFromEntry(I.getParent()))
    return nullptr;
  MemorySSA &MSSA = get<MemorySSAAnalysis>().getMSSA();
  MSSA.ensureOptimizedUses();
  MemoryUseOrDef *Access = MSSA.getMemoryAccess(&I);
  if (!Access)
    return json::Object();
  // The walker caches its result in the access, so the access is printed first.
  json::Object Facts{{"access", printed(*Access)}};
  MemoryAccess *Clobber = MSSA.getWalker()->getClobberingMemoryAccess(Access);
  Facts["clobber"] = writer(*Clobber);

  auto *Phi = dyn_cast<MemoryPhi>(Clobber);
  if (!Phi)
    return Facts;
  // An address that is computed after the phi differs on the incoming edges.
  std::optional<MemoryLocation> Location = MemoryLocation::getOrNone(&I);
  const auto *Address =
      Location ? dyn_cast<Instruction>(Location->Ptr) : nullptr;
  if (Address && !get<DominatorTreeAnalysis>().properlyDominates(
                     Address->getParent(), Phi->getBlock()))
    Location.reset();
  json::Array Incoming;
  for (const Use &Edge : Phi->incoming_values()) {
    auto *Write = cast<MemoryAccess>(Edge.get());
    if (Location)
      Write = MSSA.getWalker()->getClobberingMemoryAccess(Write, *Location);
    Incoming.push_back(
        json::Array{position(Phi->getIncomingBlock(Edge)), writer(*Write)});
  }
  Facts["incoming"] = std::move(Incoming);
  return Facts;
}
