// Runs calls of functions that the module only declares. The source makes up
// what such a function does, within all attributes that apply, and the target's
// matching call does the same.

#include "interpreter/Interpreter.h"

namespace passlens::interp {

static constexpr size_t MaxOutsideCalls = 96, MaxEscaped = 8;
/// An outside function reads or writes at most this much of a movable object.
static constexpr int64_t MaxPointeeSize = 512;

bool Interpreter::isVisibleOutside(const Object &O) const {
  return !O.IsMovable && O.Kind != Object::Function &&
         !(O.Global && O.Global->IsLocal) && !In.Objects[O.Id].IsExclusive;
}

/// Event is null at the end of the execution.
MemorySnapshot Interpreter::snapshot(const OutsideCall *Event) {
  MemorySnapshot Taken;
  auto Take = [&](const Object &O, bool IsVisible) {
    bool IsFromInput = O.Kind == Object::FromInput;
    Taken.push_back(
        {O.Id,
         {O.Data, O.Address, IsFromInput ? In.Objects[O.Id].Begin : 0,
          IsFromInput ? In.Objects[O.Id].End : O.Size, IsVisible && O.IsLive}});
    charge(1 + O.Data.numWrittenPages());
  };
  for (const std::unique_ptr<Object> &O : Shared)
    if (O && O->Kind != Object::Function)
      Take(*O, Event ? isVisibleOutside(*O) && O->NoAliasTags.empty()
                     : !O->IsMovable && !In.Objects[O->Id].IsNew);
  if (!Event) {
    for (const std::unique_ptr<Object> &O : Locals)
      if (O->Kind == Object::Heap && O->IsLive)
        Take(*O, false);
    return Taken;
  }
  for (const Pointee &Passed : Event->Pointees)
    if (ArrayRef<Lanes> Arguments = Out.Calls[Passed.Call].Arguments;
        Passed.Argument < Arguments.size() &&
        !Arguments[Passed.Argument].empty())
      if (ObjectId Id = Arguments[Passed.Argument][0].Object;
          Id >= FirstLocalObject)
        Take(object(Id), false);
  return Taken;
}

Lanes Interpreter::drawResult(Call &C, uint64_t Key) {
  for (auto [Index, Argument] : enumerate(C.Arguments))
    if (any_of(C.parameter(Index), [](auto *A) { return A->Returned; }))
      return C.Types[Index] == C.ResultType
                 ? Argument
                 : filled(*C.ResultType, State::Unknown);
  Lanes Result;
  for (const Field &F : C.ResultType->Fields)
    for (unsigned Count = F.lanes(Out.VScale); Count; --Count)
      Result.push_back(In.draw({Origin::Result, Key, int64_t(Result.size())},
                               F.Element, C.result()));
  charge(Result.size());
  return Result;
}

/// The result of such a call depends only on what it is given, and it writes
/// nothing. So it makes no difference whether and when the call happens.
Lanes Interpreter::callWithoutSideEffects(Call &C) {
  if (IsSource && !is_contained(Out.Unordered, C.Symbol))
    Out.Unordered.push_back(C.Symbol);
  uint64_t Key = mix(C.Symbol, C.Indirect);
  bool IsKnown = !(C.Flags & (HasVariants | FunctionFlag::Allocator)) &&
                 none_of(C.result(), [](auto *A) { return A->NoAlias; });
  for (auto [Index, Argument] : enumerate(C.Arguments))
    for (const Lane &L : Argument) {
      IsKnown &=
          L.isDefined() && !(L.Object && object(L.Object).IsMovable) &&
          none_of(C.parameter(Index), [](auto *A) { return A->ByValSize; });
      Key = mix(Key, L.Bits);
      // Between passes, a call may gain or lose the promise not to read this.
      if (!Options.IsStrict || !IsKnown || !L.Object ||
          !isRefSet(C.Memory.Arguments) || C.Site->Class ||
          any_of(C.parameter(Index),
                 [](auto *A) { return !isRefSet(A->Access); }))
        continue;
      Byte First = object(L.Object).Data.read(offsetOf(L), In, P);
      IsKnown &= First.Is == State::Defined && !First.Object;
      Key = mix(Key, First.Value);
    }
  return IsKnown ? drawResult(C, Key | uint64_t(1) << 63)
                 : filled(*C.ResultType, State::Unknown);
}

void Interpreter::decideEffects(Call &C, const Effects &Allowed,
                                OutsideCall &Event) {
  unsigned Number = Out.Calls.size() - 1;
  Event.Effect = CallEffect(In.decide(Decision::CallEffect, Number));
  // What a call with aliasing metadata may access is not worked out.
  bool IsBlind =
      Event.IsLibrary || C.Site->Class || any_of(Scopes, [](const Scope &S) {
        return S.Active->Site && (S.Active->Site->Class);
      });
  bool IsInTailCall =
      C.Site->Flags & TailCall || any_of(Scopes, [](const Scope &S) {
        return S.Active->Site && S.Active->Site->Flags & TailCall;
      });
  Event.ReadsAll = !IsBlind && isRefSet(Allowed.Other);
  bool Writes = Event.Effect == CallEffect::WritesArguments ||
                Event.Effect == CallEffect::WritesAll ||
                Event.Effect == CallEffect::Unwinds;
  auto AddPointee = [&](unsigned Call, unsigned Argument, ModRefInfo Access,
                        int64_t MaxSize) {
    const Lane &Pointer = Out.Calls[Call].Arguments[Argument][0];
    Object &O = object(Pointer.Object);
    auto Allows = [&](ModRefInfo How) {
      return (Access & How) == How && brokenPromise(Pointer, O, How).empty() &&
             all_of(O.NoAliasTags, [&](TagId NoAlias) {
               return isBasedOn(Pointer.Tag,
                                [&](TagId T) { return T == NoAlias; });
             });
    };
    int64_t Offset = offsetOf(Pointer);
    int64_t Size = O.Kind == Object::FromInput ? MaxSize
                   : Offset < 0 ? 0
                                : std::min(O.Size - Offset, MaxSize);
    if (IsBlind || !O.IsLive || Size <= 0 ||
        (IsInTailCall && O.Kind == Object::Stack))
      return;
    Event.Pointees.push_back({Call, Argument, Size, Allows(ModRefInfo::Ref),
                              Writes && Allows(ModRefInfo::Mod) &&
                                  !O.IsConstant && !O.WasLoadedAsInvariant});
  };

  ModRefInfo OfEscaped = Event.Effect == CallEffect::WritesAll
                             ? Allowed.Other
                             : Allowed.Other & ModRefInfo::Ref;
  for (auto [Call, Argument] : Escaped)
    AddPointee(Call, Argument, OfEscaped, MaxPointeeSize);
  std::optional<unsigned> Capturable;
  bool HasNoAlias = false;
  for (auto [Index, Argument] : enumerate(C.Arguments)) {
    if (!C.Types[Index]->IR->isPointerTy() || !Argument[0].isDefined() ||
        !Argument[0].Object)
      continue;
    ModRefInfo Access = C.Memory.Arguments;
    int64_t MaxSize = MaxPointeeSize;
    bool MayKeep = !isBasedOn(Argument[0].Tag,
                              [&](TagId T) { return !Parameters[T].MayStore; });
    for (const ValueAttributes *A : C.parameter(Index)) {
      Access &= A->ByValSize             ? ModRefInfo::Ref
                : A->Initializes.empty() ? A->Access
                                         : A->Access & ModRefInfo::Mod;
      MaxSize = std::min<int64_t>(MaxSize, A->ByValSize.value_or(MaxSize));
      MayKeep &= A->MayStore && A->MayReturn && !A->ByValSize &&
                 A->Access == ModRefInfo::ModRef && !A->DeadOnReturn;
      HasNoAlias |= A->NoAlias;
    }
    AddPointee(Number, Index, Access, MaxSize);
    if (MayKeep && !IsBlind) {
      Capturable = Index;
      if (Argument[0].Object >= FirstLocalObject && Escaped.size() < MaxEscaped)
        Escaped.emplace_back(Number, Index);
    }
  }
  // A callee with a `noalias` parameter may not reach one object in two ways.
  if (HasNoAlias) {
    auto ObjectOf = [&](const Pointee &Passed) {
      return Out.Calls[Passed.Call].Arguments[Passed.Argument][0].Object;
    };
    for (Pointee &A : Event.Pointees)
      for (const Pointee &B : Event.Pointees)
        A.IsWritten &= &A == &B || ObjectOf(A) != ObjectOf(B);
  }

  bool IsPossible = true;
  switch (Event.Effect) {
  case CallEffect::WritesAll:
    IsPossible = !IsBlind && !HasNoAlias && isModSet(Allowed.Other);
    for (const std::unique_ptr<Object> &O : Shared)
      if (O && (O->WasLoadedAsInvariant || !O->NoAliasTags.empty()))
        Event.NotWritten.push_back(O->Id);
    break;
  case CallEffect::Unwinds:
    IsPossible = !(C.Flags & NoUnwind) && !Event.IsLibrary;
    break;
  case CallEffect::ReturnsArgument:
    IsPossible = Capturable && C.Types[*Capturable] == C.ResultType &&
                 C.result().empty();
    break;
  case CallEffect::Frees:
    IsPossible =
        Capturable && isModSet(Allowed.Arguments) && !(C.Flags & NoFree) &&
        !(C.Flags & WillReturn) &&
        object(C.Arguments[*Capturable][0].Object).Kind == Object::FromInput &&
        none_of(C.parameter(*Capturable), [](auto *A) { return A->NoFree; });
    break;
  default:
    break;
  }
  Event.ChosenArgument = Capturable.value_or(0);
  if (!IsPossible)
    Event.Effect = CallEffect::WritesArguments;
}

void Interpreter::applyEffects(Call &C, const OutsideCall &Decided) {
  int Number = Out.Calls.size() - 1;
  auto Overwrite = [&](Object &O) {
    O.Data.fillFrom(In.series({Number, O.Id, 0}));
    O.WasWritten = true;
    if (O.Kind == Object::FromInput && IsSource)
      In.Objects[O.Id].IsWritable = true;
  };
  if (Decided.Effect == CallEffect::WritesAll) {
    for (ObjectId Id : Decided.NotWritten)
      object(Id);
    for (const std::unique_ptr<Object> &O : Shared)
      if (O && isVisibleOutside(*O) && !O->IsConstant &&
          !is_contained(Decided.NotWritten, O->Id))
        Overwrite(*O);
    LastWriteToAll = Number;
  }
  const Execution &Source = Options.Source ? *Options.Source : Out;
  for (auto [Index, Passed] : enumerate(Decided.Pointees)) {
    if (!Passed.IsWritten)
      continue;
    const Lane &Pointer = Out.Calls[Passed.Call].Arguments[Passed.Argument][0];
    if (!Pointer.isDefined() || !Pointer.Object)
      return giveUp();
    Object &O = object(Pointer.Object);
    // A pass may have the callee write straight to where a copy would go.
    ObjectId InSource =
        Source.Calls[Passed.Call].Arguments[Passed.Argument][0].Object;
    if (!isMovable(InSource, In, P, Options)) {
      Overwrite(O);
      continue;
    }
    int64_t Offset = offsetOf(Pointer);
    if (!contains(O, Offset, Passed.Size) || O.IsConstant)
      return giveUp();
    SeriesId Series = In.series({Number, 0, unsigned(Index)});
    SmallVector<Byte, 32> Bytes(Passed.Size, Byte{State::Unread, 0, Series});
    for (auto [Position, B] : enumerate(Bytes))
      B.Offset = Position;
    O.Data.write(Offset, Bytes, In, P);
    O.WasWritten = true;
    charge(Passed.Size / 8);
  }
  if (Decided.Effect == CallEffect::Frees)
    free(C.Arguments[Decided.ChosenArgument][0], *C.Site);
  IsUnwinding = Decided.Effect == CallEffect::Unwinds;
}

/// Applies what the parameters of an outside call promise about their memory.
void Interpreter::checkOutsideArguments(Call &C, bool IsAfterCall) {
  for (auto [Index, Argument] : enumerate(C.Arguments)) {
    for (const ValueAttributes *A : C.parameter(Index)) {
      const Lane &Pointer = Argument[0];
      if (A->ByValSize && *A->ByValSize && !IsAfterCall)
        accessByVal(Pointer, *A->ByValSize);
      if (!IsSource || !IsAfterCall)
        continue;
      bool IsDead = IsUnwinding ? A->DeadOnUnwind : A->DeadOnReturn;
      if (IsDead && Pointer.Object)
        object(Pointer.Object).Data.fill(State::Unknown);
      for (auto [Begin, End] : A->Initializes) {
        Lane Start = Pointer;
        Start.Bits += signedInteger(Start.width(), Begin);
        if (Access At = access(Start, End - Begin, 1, ModRefInfo::Mod, *C.Site))
          fillBytes(At, End - Begin, Byte{State::Unknown});
      }
    }
    if (!IsSource || IsAfterCall || Argument.empty())
      continue;
    if (C.Callee && C.Callee->Builtin.Code == Operation::Print) {
      requireValue(Argument[0], "passes poison or undef to the C library");
      if (C.Types[Index]->scalar().isPointer())
        requireDereferenceable(Argument[0], 1);
    }
  }
}

Lanes Interpreter::callOutside(Call &C) {
  checkOutsideArguments(C, /*IsAfterCall=*/false);
  if (stopped())
    return {};
  Out.CalledVariants |= bool(C.Flags & HasVariants);
  Effects Allowed = C.Memory;
  unsigned Enclosing = C.Flags;
  if (IsSource)
    for (const Scope &S : Scopes) {
      Allowed = Allowed & S.Active->Memory;
      Enclosing |= S.Active->Flags & (WillReturn | MustProgress);
    }
  auto IsWritable = [&](const Lanes &Argument) {
    return !Argument.empty() &&
           (!Argument[0].isDefined() ||
            (Argument[0].Object && !object(Argument[0].Object).IsConstant));
  };
  // Only a call that may depend on all earlier ones has a fixed place among
  // them.
  bool IsOrdered =
      C.Flags & NoReturn ||
      (Options.IsStrict && !(Enclosing & WillReturn) &&
       Allowed.Arguments == ModRefInfo::ModRef &&
       !(C.Flags & FunctionFlag::Allocator) &&
       any_of(C.Arguments, IsWritable)) ||
      (Allowed.Inaccessible == ModRefInfo::ModRef &&
       (isModSet(Allowed.Other) || !(Enclosing & WillReturn)) &&
       !(C.Flags & (FunctionFlag::Allocator | HasVariants | Speculatable)));

  OutsideCall Event;
  Event.InEntry = Out.LastOfEntry;
  Event.Symbol = C.Symbol;
  Event.Indirect = C.Indirect;
  Event.IsLibrary = C.Callee && C.Callee->Builtin.Code == Operation::Print;
  const OutsideCall *Replayed = nullptr;
  if (const Execution *Source = Options.Source) {
    size_t Next = Out.Calls.size();
    bool WasUnordered = is_contained(Source->Unordered, C.Symbol);
    if (Next < Source->Calls.size() && Source->Calls[Next].hasSameCallee(Event))
      Replayed = &Source->Calls[Next];
    // With both kinds of call to one function, they cannot be told apart.
    if (Replayed && WasUnordered)
      giveUp();
    IsOrdered = Replayed || (IsOrdered && !WasUnordered);
  }
  if (!IsOrdered) {
    Lanes Result = callWithoutSideEffects(C);
    checkOutsideArguments(C, /*IsAfterCall=*/true);
    return Result;
  }

  if (Out.Calls.size() == MaxOutsideCalls)
    stop(Execution::OutOfSteps);
  if (stopped())
    return {};
  Event.Arguments.assign(C.Arguments.begin(), C.Arguments.end());
  Event.Types.assign(C.Types.begin(), C.Types.end());
  for (unsigned Index = 0; Index < C.Arguments.size(); ++Index)
    if (any_of(C.parameter(Index), [](auto *A) { return A->ByValSize; }))
      Event.ByValue.push_back(Index);
  bool OnlyReads =
      !isModSet(Allowed.Arguments | Allowed.Inaccessible | Allowed.Other);
  Event.MayExit = !Event.IsLibrary && !(Enclosing & WillReturn) &&
                  !(OnlyReads && Enclosing & MustProgress);
  OutsideCall &Made = Out.Calls.emplace_back(std::move(Event));
  charge(8);
  if (Options.Source && (!Replayed || Replayed->Types != Made.Types)) {
    stop(Execution::Exited);
    return {};
  }
  if (IsSource)
    decideEffects(C, Allowed, Made);
  const OutsideCall &Decided = Replayed ? *Replayed : Made;
  Made.Memory = snapshot(&Decided);
  bool IsLast = Replayed && Options.Source->End == Execution::Exited &&
                Replayed == &Options.Source->Calls.back();
  if (IsLast || (C.Flags & NoReturn && !Replayed))
    stop(Made.MayExit || IsLast ? Execution::Exited : Execution::Unknown);
  if (stopped())
    return {};

  applyEffects(C, Decided);
  checkOutsideArguments(C, /*IsAfterCall=*/true);
  if (Decided.Effect == CallEffect::ReturnsArgument)
    return C.Arguments[Decided.ChosenArgument];
  return Made.IsLibrary ? filled(*C.ResultType, State::Unknown)
                        : drawResult(C, Out.Calls.size() - 1);
}

} // namespace passlens::interp
