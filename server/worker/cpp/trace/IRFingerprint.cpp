// Computes and compares fingerprints of functions and modules.

#include "trace/IRFingerprint.h"
#include "compat/IR.h"
#include "trace/FastHasher.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

using namespace passlens;

static void mixMetadata(FastHasher &Metadata, const Value &V) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  if (const auto *I = dyn_cast<Instruction>(&V)) {
    if (I->hasMetadataOtherThanDebugLoc())
      I->getAllMetadataOtherThanDebugLoc(Attached);
  } else if (const auto *Object = dyn_cast<GlobalObject>(&V)) {
    Object->getAllMetadata(Attached);
  }
  for (auto [Kind, Node] : Attached)
    Metadata(Kind, Node);
}

static void mixLabels(FastHasher &Name, FastHasher &Metadata, const Value &V) {
  if (V.hasName())
    Name(V.getName());
  mixMetadata(Metadata, V);
}

/// Returns the record's variable or label.
static const MDNode *mixRecord(FastHasher &Content, const DbgRecord &Record) {
  const MDNode *About;
  if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record)) {
    About = Variable->getRawVariable();
    Content(Variable->getRawLocation(), Variable->getRawExpression(),
            Variable->getRawAddress());
  } else {
    About = cast<DbgLabelRecord>(Record).getRawLabel();
  }
  Content(About, compat::locationOf(Record));
  return About;
}

static void pushDebugRecords(IRFingerprint &To, const Instruction &I) {
  for (const DbgRecord &Record : I.DebugMarker->StoredDbgRecords) {
    FastHasher Content;
    const MDNode *About = mixRecord(Content, Record);
    To.Records.push_back({&Record, dyn_cast_or_null<DINode>(About),
                          uint32_t(To.Items.size()), Content.half()});
  }
}

/// Hashes what an instruction holds besides its operands.
static void mixProperties(FastHasher &Operation, FastHasher &Attributes,
                          const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Load: {
    const auto &Load = cast<LoadInst>(I);
    Operation(Load.isVolatile(), Load.getOrdering(), Load.getSyncScopeID());
    break;
  }
  case Instruction::Store: {
    const auto &Store = cast<StoreInst>(I);
    Operation(Store.isVolatile(), Store.getOrdering(), Store.getSyncScopeID());
    break;
  }
  case Instruction::AtomicRMW: {
    const auto &RMW = cast<AtomicRMWInst>(I);
    Operation(RMW.getOperation(), RMW.isVolatile(), RMW.getOrdering(),
              RMW.getSyncScopeID());
    break;
  }
  case Instruction::AtomicCmpXchg: {
    const auto &Exchange = cast<AtomicCmpXchgInst>(I);
    Operation(Exchange.isVolatile(), Exchange.isWeak(),
              Exchange.getSuccessOrdering(), Exchange.getFailureOrdering(),
              Exchange.getSyncScopeID());
    break;
  }
  case Instruction::Call:
  case Instruction::Invoke:
  case Instruction::CallBr: {
    const auto &Call = cast<CallBase>(I);
    Operation(Call.getFunctionType(), Call.getCallingConv());
    for (const CallBase::BundleOpInfo &Bundle : Call.bundle_op_infos())
      Operation(Bundle.Tag, Bundle.End);
    Attributes(Call.getAttributes().getRawPointer());
    break;
  }
  case Instruction::Alloca:
    Operation(cast<AllocaInst>(I).getAllocatedType());
    break;
  case Instruction::GetElementPtr:
    Operation(cast<GetElementPtrInst>(I).getSourceElementType());
    break;
  case Instruction::ShuffleVector:
    Operation(cast<ShuffleVectorInst>(I).getShuffleMaskForBitcode());
    break;
  case Instruction::ExtractValue:
    for (unsigned Index : cast<ExtractValueInst>(I).indices())
      Operation(Index);
    break;
  case Instruction::InsertValue:
    for (unsigned Index : cast<InsertValueInst>(I).indices())
      Operation(Index);
    break;
  case Instruction::ICmp:
  case Instruction::FCmp:
  case Instruction::Fence:
  case Instruction::LandingPad:
    Operation(compat::subclassData(I));
    break;
  // Since LLVM 22, case values are not operands.
  case Instruction::Switch:
    for (const auto &Case : cast<SwitchInst>(I).cases())
      Operation(Case.getCaseValue());
    break;
  }
}

static void push(IRFingerprint &To, const Value *V, const FastHasher &Operation,
                 const FastHasher &Attributes = {}, uint32_t Flags = 0,
                 const FastHasher &Location = {}, unsigned Opcode = 0) {
  To.Items.push_back({V, Operation.get(), Attributes.half(),
                      Location.half() >> 3, false, false, false,
                      Flags & 0xFFFFFF, Opcode & 0xFF,
                      uint32_t(To.Operands.size())});
}

bool passlens::takesWeights(const Instruction &I) {
  if (isa<SelectInst>(I))
    return !I.getOperand(0)->getType()->isVectorTy();
  return I.isTerminator() && (isa<SwitchInst>(I) || compat::branchCondition(I));
}

static void pushInstruction(IRFingerprint &To, const Instruction &I) {
  FastHasher Operation, Attributes;
  Operation(I.getOpcode(), I.getType());
  mixProperties(Operation, Attributes, I);
  if (I.DebugMarker)
    pushDebugRecords(To, I);

  if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    for (unsigned N = 0, E = Phi->getNumIncomingValues(); N != E; ++N) {
      To.Operands.push_back(Phi->getIncomingValue(N));
      To.Operands.push_back(Phi->getIncomingBlock(N));
    }
  } else {
    for (const Use &Operand : I.operands())
      To.Operands.push_back(Operand.get());
  }
  push(To, &I, Operation, Attributes,
       I.getRawSubclassOptionalData() << 16 | compat::subclassData(I),
       FastHasher()(I.getDebugLoc().getAsMDNode()), I.getOpcode());
  IRFingerprint::Item &Own = To.Items.back();
  Own.HasLocation = bool(I.getDebugLoc());
  Own.TakesWeights = takesWeights(I);
  Own.HasWeights = Own.TakesWeights && I.hasMetadataOtherThanDebugLoc() &&
                   I.getMetadata(LLVMContext::MD_prof);
}

static void pushGlobal(IRFingerprint &To, const GlobalValue &G) {
  FastHasher Operation, Attributes, Detail;
  Operation(G.getValueID(), G.getValueType(), G.getLinkage(), G.isDeclaration(),
            G.getThreadLocalMode());
  Detail(G.getVisibility(), G.getUnnamedAddr(), G.getDLLStorageClass(),
         G.isDSOLocal());
  if (const auto *Object = dyn_cast<GlobalObject>(&G))
    Detail(Object->getSection(), Object->getComdat());
  if (const auto *Variable = dyn_cast<GlobalVariable>(&G)) {
    Operation(Variable->isConstant());
    Attributes(Variable->getAttributes().begin());
    Detail(encode(Variable->getAlign()));
  } else if (const auto *F = dyn_cast<Function>(&G)) {
    Operation(F->getCallingConv());
    Attributes(F->getAttributes().getRawPointer());
    Detail(F->hasGC(), encode(F->getAlign()));
  }
  for (const Use &Operand : G.operands())
    To.Operands.push_back(Operand.get());
  push(To, &G, Operation, Attributes, Detail.half());
}

void IRFingerprint::clear() {
  Items.clear();
  Operands.clear();
  Edges.clear();
  Records.clear();
  Labels.clear();
  Instructions = 0;
}

/// A broken pass can leave a block without a terminator.
template <typename VisitT>
static void forEachEdge(const BasicBlock &BB, VisitT Visit) {
  if (!BB.empty() && BB.back().isTerminator())
    for (const BasicBlock *Successor : successors(&BB.back()))
      Visit(Edge(&BB, Successor));
}

[[gnu::flatten]] static void pushBlock(IRFingerprint &To,
                                       const BasicBlock &BB) {
  push(To, &BB, FastHasher());
  for (const Instruction &I : BB) {
    pushInstruction(To, I);
    ++To.Instructions;
  }
  forEachEdge(BB, [&](Edge E) { To.Edges.push_back(E); });
}

void IRFingerprint::compute(const Function &F) {
  clear();
  pushGlobal(*this, F);
  for (const BasicBlock &BB : F)
    pushBlock(*this, BB);
}

void IRFingerprint::compute(const Function &F, ArrayRef<BasicBlock *> Blocks) {
  clear();
  pushGlobal(*this, F);
  for (const BasicBlock *BB : Blocks)
    pushBlock(*this, *BB);
}

void IRFingerprint::append(const IRFingerprint &From, size_t Begin,
                           size_t End) {
  if (Begin == End)
    return;
  uint32_t FirstOperand = Begin ? From.Items[Begin - 1].OperandsEnd : 0;
  uint32_t OperandShift = Operands.size() - FirstOperand;
  size_t FirstItem = Items.size();
  auto Copy = [](auto &To, const auto &All, size_t First, size_t Last) {
    To.insert(To.end(), All.begin() + First, All.begin() + Last);
  };
  Copy(Items, From.Items, Begin, End);
  Copy(Labels, From.Labels, Begin, End);
  Copy(Operands, From.Operands, FirstOperand, From.Items[End - 1].OperandsEnd);
  if (OperandShift)
    for (Item &Each : drop_begin(Items, FirstItem))
      Each.OperandsEnd += OperandShift;
  for (size_t I = From.recordsBefore(Begin), E = From.recordsBefore(End); I < E;
       ++I)
    Records.emplace_back(From.Records[I]).Item += FirstItem - Begin;
}

size_t IRFingerprint::recordsBefore(size_t Index) const {
  auto IsEarlier = [&](const Record &It) { return It.Item < Index; };
  return partition_point(Records, IsEarlier) - Records.begin();
}

/// Moves the rest of All only if the range changes its size.
template <typename T>
static void replaceRange(std::vector<T> &All, size_t Begin, size_t End,
                         const std::vector<T> &With) {
  size_t Common = std::min(End - Begin, With.size());
  auto Rest = std::copy_n(With.begin(), Common, All.begin() + Begin);
  Rest = All.erase(Rest, All.begin() + End);
  All.insert(Rest, With.begin() + Common, With.end());
}

void IRFingerprint::replace(size_t Begin, size_t End,
                            const IRFingerprint &With) {
  uint32_t FirstOperand = Items[Begin - 1].OperandsEnd;
  uint32_t OperandsEnd = Items[End - 1].OperandsEnd;
  if (uint32_t Shift = With.Operands.size() - (OperandsEnd - FirstOperand))
    for (Item &Each : drop_begin(Items, End))
      Each.OperandsEnd += Shift;
  replaceRange(Operands, FirstOperand, OperandsEnd, With.Operands);
  replaceRange(Labels, Begin, End, With.Labels);
  replaceRange(Items, Begin, End, With.Items);
  for (Item &Each : MutableArrayRef(Items).slice(Begin, With.Items.size()))
    Each.OperandsEnd += FirstOperand;

  size_t FirstRecord = recordsBefore(Begin), RecordsEnd = recordsBefore(End);
  for (Record &Each : drop_begin(Records, RecordsEnd))
    Each.Item += With.Items.size() - (End - Begin);
  replaceRange(Records, FirstRecord, RecordsEnd, With.Records);
  for (size_t I = 0; I < With.Records.size(); ++I)
    Records[FirstRecord + I].Item += Begin;
}

static uint64_t digestOf(const Instruction &I) {
  // Separate hashers let the processor work on all of them at once.
  FastHasher Own, Operands, Properties;
  Own(&I, I.getType(), I.getDebugLoc().getAsMDNode(),
      uint64_t(I.getValueID()) << 32 | I.hasName() << 24 |
          I.getRawSubclassOptionalData() << 16 | compat::subclassData(I));
  for (const Use &Operand : I.operands())
    Operands(Operand.get());
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    for (const BasicBlock *From : Phi->blocks())
      Operands(From);
  mixProperties(Properties, Properties, I);
  if (I.hasMetadataOtherThanDebugLoc())
    mixMetadata(Properties, I);
  if (I.DebugMarker)
    for (const DbgRecord &Record : I.DebugMarker->StoredDbgRecords)
      mixRecord(Properties, Record);
  return Own(Operands.get(), Properties.get()).get();
}

namespace {
/// Fetches the instructions that a walk will soon reach, as far as an earlier
/// fingerprint tells. Following the links alone misses the cache at each one.
class Prefetcher {
public:
  explicit Prefetcher(const IRFingerprint &Earlier)
      : Ahead(ArrayRef(Earlier.Items)
                  .drop_front(std::min(Earlier.Items.size(), Distance))) {}

  void advance() {
    if (Ahead.empty())
      return;
    // The operands lie before their instruction.
    const char *At = reinterpret_cast<const char *>(Ahead.front().V);
    __builtin_prefetch(At - 64);
    __builtin_prefetch(At);
    __builtin_prefetch(At + 64);
    Ahead = Ahead.drop_front();
  }

private:
  static constexpr size_t Distance = 8;
  ArrayRef<IRFingerprint::Item> Ahead;
};
} // namespace

[[gnu::flatten]] static BlockDigest digestOf(const BasicBlock &BB,
                                             Prefetcher &Next) {
  Next.advance();
  FastHasher All;
  All(&BB, BB.hasName());
  uint32_t LatestUses = 0, NumItems = 1;
  for (const Instruction &I : BB) {
    Next.advance();
    All(digestOf(I));
    // LLVM puts a new use at the front of the list.
    if (!I.materialized_use_empty())
      LatestUses += uintptr_t(&*I.materialized_use_begin());
    ++NumItems;
  }
  return {&BB, All.get(), LatestUses, NumItems};
}

uint64_t passlens::digestOf(const Function &F, const IRFingerprint &Earlier,
                            std::vector<BlockDigest> *Parts) {
  static IRFingerprint Header;
  Header.clear();
  pushGlobal(Header, F);
  const IRFingerprint::Item &Own = Header.Items.front();
  FastHasher All;
  All(Own.Operation, Own.Attributes, uint32_t(Own.Flags));
  for (const Value *Operand : Header.Operands)
    All(Operand);
  mixLabels(All, All, F);
  if (Parts)
    *Parts = {{nullptr, All.get(), 0, 1}};
  All(xxh3_64bits(compat::nameTable(F)));
  Prefetcher Next(Earlier);
  for (const BasicBlock &BB : F) {
    BlockDigest OfBlock = ::digestOf(BB, Next);
    All(OfBlock.Content);
    if (Parts)
      Parts->push_back(OfBlock);
  }
  return All.get();
}

void IRFingerprint::computeLabels() {
  Labels.reserve(Items.size());
  for (const Item &Each : Items) {
    FastHasher Name, Metadata;
    if (Each.V)
      mixLabels(Name, Metadata, *Each.V);
    const auto *F = Each.Opcode ? nullptr : dyn_cast_or_null<Function>(Each.V);
    if (F && !F->isDeclaration())
      for (const Argument &A : F->args())
        mixLabels(Name, Metadata, A);
    Labels.push_back({Name.half(), Metadata.half()});
  }
}

void IRFingerprint::compute(const Module &M) {
  clear();
  FastHasher Operation, Detail;
  Operation(StringRef(M.getDataLayoutStr()),
            StringRef(compat::moduleAssembly(M)),
            StringRef(Triple(M.getTargetTriple()).str()));
  for (const NamedMDNode &Named : M.named_metadata()) {
    Detail(Named.getName());
    for (const MDNode *Node : Named.operands())
      Detail(Node);
  }
  push(*this, nullptr, Operation, Detail);
  for (const GlobalValue &G : M.global_values())
    pushGlobal(*this, G);
}

ArrayRef<const Value *> IRFingerprint::operandsOf(size_t Index) const {
  size_t Begin = Index ? Items[Index - 1].OperandsEnd : 0;
  return ArrayRef(Operands).slice(Begin, Items[Index].OperandsEnd - Begin);
}

bool IRFingerprint::isIdenticalTo(const IRFingerprint &Other) const {
  static_assert(std::has_unique_object_representations_v<Item>);
  return Items.size() == Other.Items.size() && Operands == Other.Operands &&
         Records == Other.Records &&
         !std::memcmp(Items.data(), Other.Items.data(),
                      Items.size() * sizeof(Item));
}

bool passlens::sameOperands(unsigned Opcode, ArrayRef<const Value *> A,
                            ArrayRef<const Value *> B) {
  if (A == B || Opcode != Instruction::PHI)
    return A == B;
  auto Entries = [](ArrayRef<const Value *> Flat) {
    SmallVector<std::pair<const Value *, const Value *>> Pairs;
    for (size_t I = 0; I < Flat.size(); I += 2)
      Pairs.emplace_back(Flat[I], Flat[I + 1]);
    sort(Pairs);
    return Pairs;
  };
  return Entries(A) == Entries(B);
}

Extent IRFingerprint::differenceFrom(const IRFingerprint &Before) const {
  if (Items.size() != Before.Items.size())
    return Extent::Structural;
  Extent Found = Labels == Before.Labels && Records == Before.Records
                     ? Extent::None
                     : Extent::Detail;
  DenseMap<const Value *, const Value *> Successor;
  for (auto [Old, New] : zip(Before.Items, Items)) {
    if (Old.Operation != New.Operation || Old.OperandsEnd != New.OperandsEnd)
      return Extent::Structural;
    if (Old.Flags != New.Flags || Old.Attributes != New.Attributes ||
        Old.Location != New.Location)
      Found = Extent::Detail;
    if (Old.V != New.V)
      Successor[Old.V] = New.V;
  }
  SmallVector<const Value *> Renamed;
  for (size_t I = 0; I < Items.size(); ++I) {
    Renamed.clear();
    for (const Value *Old : Before.operandsOf(I))
      Renamed.push_back(Successor.count(Old) ? Successor[Old] : Old);
    if (!sameOperands(Items[I].Opcode, Renamed, operandsOf(I)))
      return Extent::Structural;
  }
  return Found;
}

std::vector<Edge> IRFingerprint::reachableEdges() const {
  if (Items.size() < 2)
    return {};
  std::vector<Edge> Sorted = Edges, Reached;
  sort(Sorted);
  Sorted.erase(std::unique(Sorted.begin(), Sorted.end()), Sorted.end());
  SmallVector<const BasicBlock *> Work{
      static_cast<const BasicBlock *>(Items[1].V)};
  SmallPtrSet<const BasicBlock *, 32> Seen{Work.front()};
  while (!Work.empty()) {
    const BasicBlock *From = Work.pop_back_val();
    for (auto E = lower_bound(Sorted, Edge(From, nullptr));
         E != Sorted.end() && E->first == From; ++E) {
      Reached.push_back(*E);
      if (Seen.insert(E->second).second)
        Work.push_back(E->second);
    }
  }
  sort(Reached);
  return Reached;
}

static uint64_t hashEdge(Edge E) {
  return FastHasher()(E.first, E.second).get();
}

uint64_t passlens::hashEdges(ArrayRef<Edge> Edges) {
  uint64_t Sum = 0;
  for (Edge E : Edges)
    Sum += hashEdge(E);
  return Sum;
}

uint64_t passlens::hashEdges(const Function &F) {
  uint64_t Sum = 0;
  for (const BasicBlock &BB : F)
    forEachEdge(BB, [&](Edge E) { Sum += hashEdge(E); });
  return Sum;
}
