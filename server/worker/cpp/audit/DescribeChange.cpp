// Compares two fingerprints to put a change of the IR into words.

#include "audit/DescribeChange.h"
#include "passes/IRUnit.h"
#include "llvm/IR/InstrTypes.h"

using namespace passlens;

namespace {
enum class Edit {
  None,
  Added,
  Rewritten,
  Swapped,
  Operands,
  // The remaining edits do not change the structure of the IR.
  Flags,
  Alignment,
  Attributes,
  Location,
  Metadata,
  Name
};

bool isDetail(Edit E) { return E >= Edit::Flags; }

/// Matches the items of two fingerprints by address.
class ItemMatcher {
public:
  explicit ItemMatcher(const Change &C) : Before(C.Before), After(*C.After) {}

  Edit editOf(size_t New) {
    const IRFingerprint::Item &Now = After.Items[New];
    std::optional<size_t> Old = find(Now.V);
    if (!Old || Before.Items[*Old].Opcode != Now.Opcode)
      return Edit::Added;
    ++Matched;
    ArrayRef<const Value *> Was = Before.operandsOf(*Old);
    ArrayRef<const Value *> Is = After.operandsOf(New);
    if (Before.Items[*Old].Operation != Now.Operation)
      return Edit::Rewritten;
    if (!sameOperands(Now.Opcode, Was, Is))
      return Was.size() == Is.size() && Is.size() <= 3 &&
                     std::is_permutation(Was.begin(), Was.end(), Is.begin())
                 ? Edit::Swapped
                 : Edit::Operands;
    const IRFingerprint::Item &Then = Before.Items[*Old];
    if (uint32_t Bits = Then.Flags ^ Now.Flags)
      return Now.Opcode && Bits <= 0xFFFF ? Edit::Alignment : Edit::Flags;
    if (Then.Attributes != Now.Attributes)
      return Edit::Attributes;
    if (Then.Location != Now.Location)
      return Edit::Location;
    if (Before.Labels[*Old].Metadata != After.Labels[New].Metadata)
      return Edit::Metadata;
    return Before.Labels[*Old] == After.Labels[New] ? Edit::None : Edit::Name;
  }

  size_t Matched = 0;

private:
  /// Most items keep their order, so the next one is tried before the index.
  std::optional<size_t> find(const Value *V) {
    if (Next < Before.Items.size() && Before.Items[Next].V == V)
      return Next++;
    if (Index.empty()) {
      Index.reserve(Before.Items.size());
      for (auto [I, Item] : enumerate(Before.Items))
        Index[Item.V] = I;
    }
    auto It = Index.find(V);
    if (It == Index.end())
      return std::nullopt;
    Next = It->second + 1;
    return It->second;
  }

  const IRFingerprint &Before, &After;
  DenseMap<const Value *, size_t> Index;
  size_t Next = 0;
};
} // namespace

std::vector<Instruction *> passlens::rewrittenInstructions(const Change &C) {
  std::vector<Instruction *> All;
  ItemMatcher Pairs(C);
  for (auto [I, Item] : enumerate(C.After->Items))
    if (Edit E = Pairs.editOf(I);
        Item.Opcode && E != Edit::None && !isDetail(E))
      All.push_back(cast<Instruction>(const_cast<Value *>(Item.V)));
  return All;
}

static std::string describeValue(const Value *V) {
  if (!V)
    return "the module";
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->getType()->isVoidTy())
    return nameOf(*V);
  return std::string("the ") + I->getOpcodeName() + " in " +
         nameOf(*I->getParent());
}

static StringRef verbFor(Edit E, const Value *V) {
  switch (E) {
  case Edit::Added:
    return "added ";
  case Edit::Swapped:
    return "swapped the operands of ";
  case Edit::Operands:
    return "changed the operands of ";
  case Edit::Flags:
    return isa<Instruction>(V) ? "changed the flags of "
                               : "changed the visibility or placement of ";
  case Edit::Alignment:
    return isa<CallBase>(V) ? "changed the tail call marker of "
                            : "changed the alignment of ";
  case Edit::Attributes:
    return V ? "changed the attributes of " : "changed the named metadata of ";
  case Edit::Location:
    return "changed the debug location of ";
  case Edit::Metadata:
    return "changed the metadata of ";
  case Edit::Name:
    return isa<Function>(V) ? "changed a name in the signature of "
                            : "changed a name to ";
  default:
    return "rewrote ";
  }
}

/// Calls Note for each debug record that was deleted, changed or added. The two
/// fingerprints must have the same structure.
static void
forEachRecordEdit(const Change &C,
                  function_ref<void(const Twine &, const ProblemSite &)> Note) {
  using Record = IRFingerprint::Record;
  using Key = std::pair<const DbgRecord *, const DINode *>;
  auto Report = [&](StringRef Verb, const Record &R, const IRFingerprint &In) {
    const Record *First = &In.Records[In.recordsBefore(R.Item)];
    DebugRecordSite Which{"", unsigned(&R - First), &In == &C.Before};
    if (const auto *Variable = dyn_cast_or_null<DILocalVariable>(R.About))
      Which.About = Variable->getName();
    else if (const auto *Label = dyn_cast_or_null<DILabel>(R.About))
      Which.About = Label->getName();
    Note(Verb + (Which.About.empty()
                     ? " a debug record"
                     : " the debug record of `" + Which.About.str() + "`"),
         ProblemSite(C.After->Items[R.Item].V, Which));
  };
  DenseMap<Key, const Record *> Unmatched;
  for (const Record &R : C.After->Records)
    Unmatched[{R.Address, R.About}] = &R;
  for (const Record &R : C.Before.Records) {
    const Record *Now = Unmatched.lookup({R.Address, R.About});
    Unmatched.erase({R.Address, R.About});
    if (!Now || !(*Now == R))
      Report(!Now                  ? "deleted"
             : Now->Item == R.Item ? "changed"
                                   : "moved",
             R, C.Before);
  }
  for (const Record &R : C.After->Records)
    if (Unmatched.count({R.Address, R.About}))
      Report("added", R, *C.After);
}

Mismatch passlens::describeChange(const Change &C) {
  if (C.isNew() && C.F)
    return {"added " + nameOf(*C.F), {C.F}};
  Mismatch M;
  ItemMatcher Pairs(C);
  size_t Edits = 0;
  auto Note = [&](const Twine &Words, const ProblemSite &S) {
    if (++Edits == 1)
      M.Detail = Words.str();
    if (S.V)
      M.Sites.push_back(S);
  };
  bool OnlyDetails = C.Extent == Extent::Detail;
  for (auto [I, Item] : enumerate(C.After->Items))
    if (Edit E = Pairs.editOf(I); E != Edit::None && isDetail(E) == OnlyDetails)
      Note(verbFor(E, Item.V) + (Edits ? "" : describeValue(Item.V)), Item.V);
  if (OnlyDetails && !(C.Before.Records == C.After->Records))
    forEachRecordEdit(C, Note);
  if (Edits > 1)
    M.Detail += ", with " + counted(Edits - 1, "more change");
  if (size_t Removed = C.Before.Items.size() - Pairs.Matched;
      Removed && C.Extent == Extent::Structural)
    M.Detail += (Edits ? ", and removed " : "removed ") +
                counted(Removed, !C.F             ? "global"
                                 : C.touchesCFG() ? "block or instruction"
                                                  : "instruction");
  if (M.Detail.empty())
    M.Detail = C.F ? "moved instructions or blocks" : "reordered globals";
  return M;
}

MaybeMismatch passlens::describeCFGChange(const Change &C) {
  if (C.isNew() || C.F->isDeclaration() || !C.touchesCFG())
    return std::nullopt;
  std::vector<Edge> Was = C.Before.reachableEdges();
  std::vector<Edge> Is = C.After->reachableEdges();
  if (Was == Is)
    return std::nullopt;
  auto Has = [](ArrayRef<Edge> Sorted, Edge E) {
    return std::binary_search(Sorted.begin(), Sorted.end(), E);
  };
  for (Edge E : C.After->Edges)
    if (Has(Is, E) && !Has(Was, E))
      return Mismatch{"added the edge " + nameOf(*E.first) + " -> " +
                          nameOf(*E.second),
                      {E.first, E.second}};

  SmallPtrSet<const BasicBlock *, 32> Live;
  for (const BasicBlock &BB : *C.F)
    Live.insert(&BB);
  for (Edge E : C.Before.Edges) {
    if (!Has(Was, E) || Has(Is, E) || !Live.count(E.first))
      continue;
    if (!Live.count(E.second))
      return Mismatch{"deleted a successor of " + nameOf(*E.first), {E.first}};
    return Mismatch{"removed the edge " + nameOf(*E.first) + " -> " +
                        nameOf(*E.second),
                    {E.first, E.second}};
  }
  return Mismatch{"deleted blocks"};
}
