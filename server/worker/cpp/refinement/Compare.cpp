#include "refinement/Compare.h"
#include "llvm/ADT/SetVector.h"

namespace passlens::interp {

static ExecutionOptions optionsFor(const FunctionPair &Pair, bool IsSource) {
  ExecutionOptions Options;
  Options.Counterpart = IsSource ? Pair.After : Pair.Before;
  Options.IsInterprocedural = Pair.IsInterprocedural;
  Options.IsStrict = Pair.IsWritten;
  return Options;
}

static bool isMovableInSource(ObjectId Id, const FunctionPair &Pair,
                              const Input &In) {
  return Id && isMovable(Id, In, *Pair.Before, optionsFor(Pair, true));
}

bool isRuledOut(const Lane &Source, const Lane &Target, const ScalarType &T,
                const FunctionPair &Pair, const Input &In) {
  if (Source.isPoison() || Source.Is == State::Unknown ||
      Target.Is == State::Unknown)
    return false;
  if (Source.KnownMask &&
      (Source.Is == State::Undef || Source.Is == State::Frozen) &&
      (!Target.isDefined() ||
       (Source.Bits ^ Target.Bits).getZExtValue() & Source.KnownMask))
    return true;
  // Many of LLVM's passes replace undef by a value that may be poison.
  if (Source.Is == State::Undef)
    return Target.isPoison() && Pair.IsWritten;
  if (Target.isPoison())
    return true;
  if (Target.Is == State::Undef)
    return Source.Is != State::Frozen || Pair.IsWritten;
  if (Source.Is == State::Similar)
    return T.isFloat() ? !APFloat(*T.Semantics, Target.Bits).isNaN()
                       : Target.Bits.isZero() || Target.Bits.isNegative() !=
                                                     Source.Bits.isNegative();
  if (!Source.isDefined())
    return false;
  if (isMovableInSource(Source.Object, Pair, In))
    return T.isPointer() && Target.Bits.isZero() && !Source.Bits.isZero();
  // A constant cannot hold every bit pattern of an x86_fp80.
  if (T.isFloat() && T.Bits == 80 &&
      APFloat(*T.Semantics, Source.Bits).bitcastToAPInt() != Source.Bits)
    return false;
  // LLVM's passes exchange pointers that they know to have equal addresses.
  return Source.Bits != Target.Bits ||
         (Pair.IsWritten && T.isPointer() && Source.Object && Target.Object &&
          Source.Object != Target.Object);
}

namespace {
/// Finds the first difference between two executions.
class Comparer {
public:
  Comparer(const FunctionPair &Pair, Input &In, const Execution &Source,
           const Execution &Target)
      : Pair(Pair), In(In), Source(Source), Target(Target) {}
  /// Returns false if the executions could not be compared to their ends.
  bool compare();

  std::optional<Difference> Found;
  uint64_t Steps = 0;

private:
  bool compareCall(unsigned Number);
  bool mayStandForAnother(const OutsideCall &Call) const;
  void compareValues(const Lanes &Before, const Lanes &After, Difference D);
  void compareBytes(ObjectId Id, const Contents &Before, const Contents &After,
                    int64_t Begin, int64_t End, int64_t Shift);
  void compareObjects(ObjectId Id, const Contents &Before,
                      const Contents &After);
  void compareVisible(const MemorySnapshot &Before,
                      const MemorySnapshot &After);
  void compareHandedOut();

  const FunctionPair &Pair;
  Input &In;
  const Execution &Source, &Target;
  int AtCall = -1;
  /// The caller can reach these objects of the source and of the target.
  SmallSetVector<std::pair<ObjectId, ObjectId>, 4> HandedOut;
};
} // namespace

static const ObjectSnapshot *lookUp(const MemorySnapshot &Memory, ObjectId Id) {
  auto Found = find_if(Memory, [&](auto &Entry) { return Entry.first == Id; });
  return Found == Memory.end() ? nullptr : &Found->second;
}

void Comparer::compareValues(const Lanes &Before, const Lanes &After,
                             Difference D) {
  size_t Index = 0;
  for (const Field &F : D.Type->Fields)
    for (unsigned Count = F.lanes(Source.VScale); Count && !Found;
         --Count, ++Index) {
      if (Before[Index].isDefined() && Before[Index].Object && AtCall < 0)
        HandedOut.insert({Before[Index].Object, After[Index].Object});
      if (isRuledOut(Before[Index], After[Index], F.Element, Pair, In)) {
        D.AtCall = AtCall;
        D.Before = Before;
        D.After = After;
        Found = std::move(D);
        return;
      }
    }
}

/// The target's bytes lie Shift farther into their object.
void Comparer::compareBytes(ObjectId Id, const Contents &Before,
                            const Contents &After, int64_t Begin, int64_t End,
                            int64_t Shift) {
  static constexpr size_t MaxBytesShown = 16;
  if (Found)
    return;
  Steps += (End - Begin) / 4;
  for (int64_t Offset = Begin; Offset < End; ++Offset) {
    Byte Old = Before.peek(Offset, In, *Pair.Before);
    Byte New = After.peek(Offset + Shift, In, *Pair.After);
    bool IsSame = Old.Is == State::Unread && New.Is == State::Unread &&
                  Old.Object == New.Object && Old.Offset == New.Offset;
    Lane Sides[2];
    if (!IsSame && Old.Is != State::Unknown) {
      for (Byte *B : {&Old, &New})
        if (B->Is == State::Unread)
          *B = In.read(B->Object, B->Offset);
      uint8_t Specified = Old.SpecifiedBits & New.SpecifiedBits;
      Sides[0] = Lane(APInt(8, Old.Value & Specified), Old.Is);
      Sides[1] = Lane(APInt(8, New.Value & Specified), New.Is);
      Sides[0].Object = Old.Object;
      if (Old.Is == State::Defined && Old.Object && AtCall < 0)
        HandedOut.insert({Old.Object, New.Object});
    }
    if (!isRuledOut(Sides[0], Sides[1], {8}, Pair, In)) {
      if (Found)
        return;
      continue;
    }
    if (!Found)
      Found = {Difference::Memory, AtCall, Offset, Id};
    Found->Before.push_back(Sides[0]);
    Found->After.push_back(Sides[1]);
    if (Found->Before.size() == MaxBytesShown)
      return;
  }
}

void Comparer::compareObjects(ObjectId Id, const Contents &Before,
                              const Contents &After) {
  SmallVector<int64_t, 8> Pages = Before.writtenPages();
  append_range(Pages, After.writtenPages());
  sort(Pages);
  Pages.erase(std::unique(Pages.begin(), Pages.end()), Pages.end());
  for (int64_t Page : Pages)
    compareBytes(Id, Before, After, Page * PageSize, (Page + 1) * PageSize, 0);
}

/// An object that only one side has touched is still as the other found it.
void Comparer::compareVisible(const MemorySnapshot &Before,
                              const MemorySnapshot &After) {
  for (const auto &[Id, Old] : Before)
    if (Old.IsVisible) {
      const ObjectSnapshot *New = lookUp(After, Id);
      compareObjects(Id, Old.Data, New ? New->Data : Old.Data.withoutWrites());
    }
  for (const auto &[Id, New] : After)
    if (SymbolId Symbol = New.IsVisible ? In.Objects[Id].Symbol : NoSymbol;
        New.IsVisible && !lookUp(Before, Id) &&
        (Symbol == NoSymbol || Pair.Before->find(Symbol)))
      compareObjects(Id, New.Data.withoutWrites(), New.Data);
}

void Comparer::compareHandedOut() {
  for (size_t Next = 0; Next < HandedOut.size() && !Found; ++Next) {
    auto [OldId, NewId] = HandedOut[Next];
    const ObjectSnapshot *Old = lookUp(Source.Memory, OldId);
    const ObjectSnapshot *New = lookUp(Target.Memory, NewId);
    if (!Old || !New)
      continue;
    if (OldId >= FirstLocalObject
            ? NewId >= FirstLocalObject && Old->End == New->End
            : OldId == NewId && In.Objects[OldId].IsNew)
      compareObjects(OldId, Old->Data, New->Data);
  }
}

/// A pass may turn a library call into another, or inline or drop a body that
/// may come from elsewhere. One that instruments or lowers the code calls new
/// functions.
bool Comparer::mayStandForAnother(const OutsideCall &Call) const {
  const LoweredGlobal *Callee = Pair.Before->find(Call.Symbol);
  return Call.IsLibrary || Source.CalledVariants ||
         (Call.Symbol != NoSymbol && (!Callee || Callee->HasBody));
}

bool Comparer::compareCall(unsigned Number) {
  AtCall = Number;
  const OutsideCall &Old = Source.Calls[Number], &New = Target.Calls[Number];
  if (!Old.hasSameCallee(New) || Old.Types != New.Types) {
    if (mayStandForAnother(Old) || mayStandForAnother(New) ||
        (Old.hasSameCallee(New) && !Pair.IsWritten))
      return false;
    Found = {Difference::Call, AtCall};
    return true;
  }
  for (auto [Index, Type] : enumerate(Old.Types)) {
    if (is_contained(Old.ByValue, Index))
      continue;
    const Lanes &Before = Old.Arguments[Index], &After = New.Arguments[Index];
    // With another format string, this is another call to `printf`.
    if (Old.IsLibrary && Type->IR->isPointerTy() &&
        Before[0].Bits != After[0].Bits)
      return Found = std::nullopt, false;
    if (!Found)
      compareValues(Before, After,
                    {Difference::Argument, AtCall, int64_t(Index), 0, Type});
  }
  for (const Pointee &Passed : Old.Pointees) {
    const Lane &Before =
        Source.Calls[Passed.Call].Arguments[Passed.Argument][0];
    const Lane &After = Target.Calls[Passed.Call].Arguments[Passed.Argument][0];
    const ObjectSnapshot *OldObject = lookUp(Old.Memory, Before.Object);
    const ObjectSnapshot *NewObject = lookUp(New.Memory, After.Object);
    if (!Passed.IsRead || !After.isDefined() || !OldObject || !NewObject)
      continue;
    int64_t From = SignExtend64(Before.Bits.getZExtValue() - OldObject->Address,
                                Before.width());
    int64_t To = SignExtend64(After.Bits.getZExtValue() - NewObject->Address,
                              After.width());
    int64_t Size =
        std::min({Passed.Size, OldObject->End - From, NewObject->End - To});
    if (From >= OldObject->Begin && To >= NewObject->Begin)
      compareBytes(Before.Object, OldObject->Data, NewObject->Data, From,
                   From + Size, To - From);
  }
  if (Old.ReadsAll)
    compareVisible(Old.Memory, New.Memory);
  return true;
}

bool Comparer::compare() {
  size_t Common = std::min(Source.Calls.size(), Target.Calls.size());
  for (size_t Number = 0; Number < Common && !Found; ++Number)
    if (!compareCall(Number))
      return false;
  if (Found ||
      (Source.End == Execution::Exited && Common == Source.Calls.size()))
    return true;

  AtCall = -1;
  if (Target.End == Execution::UndefinedBehavior) {
    Found = {Difference::UndefinedBehavior};
    return true;
  }
  if (!Target.isConclusive())
    return false;
  if (Source.Calls.size() != Target.Calls.size()) {
    const Execution &Longer = Common < Source.Calls.size() ? Source : Target;
    if (mayStandForAnother(Longer.Calls[Common]))
      return false;
    Found = {Difference::Call, int(Common)};
    return true;
  }
  if (Source.End != Target.End) {
    Found = {Difference::Unwinding};
    return true;
  }
  if (Source.End == Execution::Returned)
    compareValues(Source.Result, Target.Result,
                  {Difference::Result, -1, 0, 0, Pair.source().ResultType});
  compareVisible(Source.Memory, Target.Memory);
  compareHandedOut();
  // A result of which nothing is known could not have shown a difference.
  return Found || Source.Result.empty() || !Source.Calls.empty() ||
         any_of(Source.Result, [](auto &L) { return L.Is != State::Unknown; });
}

/// Whatever goes wrong after a call that may end the program, the execution in
/// which that call does end it is well defined.
static void endAtLastExit(Execution &Source) {
  while (!Source.Calls.empty() && !Source.Calls.back().MayExit)
    Source.Calls.pop_back();
  if (!Source.Calls.empty())
    Source.End = Execution::Exited;
}

Comparison compare(const FunctionPair &Pair, Input &In, uint64_t MaxSteps,
                   ExecutionListener *OfSource, ExecutionListener *OfTarget) {
  Comparison Result;
  In.beginComparison();
  Result.Steps = 24 + In.Cells.size() / 2;

  // The target is wrong only if no choice of the source allows what it does.
  SmallVector<Execution, 1> Sources;
  ExecutionOptions Options = optionsFor(Pair, /*IsSource=*/true);
  Options.MaxSteps = MaxSteps;
  Options.Listener = OfSource;
  uint64_t Longest = 0;
  for (unsigned NumBits = 0; Options.ChoiceBits < 1u << NumBits;
       ++Options.ChoiceBits, Options.Listener = nullptr) {
    Execution &Source =
        Sources.emplace_back(execute(*Pair.Before, Pair.Source, In, Options));
    NumBits = std::max(NumBits, Source.NumChoiceBits);
    Result.Steps += Source.Steps;
    Longest = std::max(Longest, Source.Steps);
    Result.Unfinished = Source.End;
    Result.Unsupported = Source.Reason;
    if (!Source.isConclusive())
      endAtLastExit(Source);
    if (!Source.isConclusive())
      return Result;
  }

  Options = optionsFor(Pair, /*IsSource=*/false);
  Options.MaxSteps = 4 * Longest + 2000;
  Options.Listener = OfTarget;
  for (Execution &Source : Sources) {
    Options.Source = &Source;
    Execution Target = execute(*Pair.After, Pair.Target, In, Options);
    Options.Listener = nullptr;
    Comparer Sides(Pair, In, Source, Target);
    Result.IsConclusive = Sides.compare();
    Result.Steps += Target.Steps + Sides.Steps;
    if (!Sides.Found) {
      Result.Found.reset();
      Result.Unfinished =
          Target.isConclusive() ? Execution::Unknown : Target.End;
      Result.Unsupported = Target.Reason;
      return Result;
    }
    if (!Result.Found) {
      Result.Found = std::move(Sides.Found);
      Result.Source = std::move(Source);
      Result.Target = std::move(Target);
    }
  }
  return Result;
}

} // namespace passlens::interp
