#include "interpreter/Interpreter.h"
#include "llvm/Support/SaveAndRestore.h"

namespace passlens::interp {

static constexpr unsigned MaxCallDepth = 32;

Execution execute(const Program &P, SymbolId Entry, Input &In,
                  const ExecutionOptions &Options) {
  return Interpreter(P, In, Options).run(Entry);
}

void Interpreter::stop(Execution::Ending How, StringRef Reason) {
  if (stopped())
    return;
  Out.End = How;
  Out.Reason = Reason;
  Out.Where = Where;
}

void Interpreter::charge(uint64_t Steps) {
  Out.Steps += Steps;
  if (Out.Steps > Options.MaxSteps) {
    Out.Steps = Options.MaxSteps;
    stop(Execution::OutOfSteps);
  }
}

bool Interpreter::requireValue(const Lane &L, StringRef Reason) {
  if (L.isPoison() || L.Is == State::Undef)
    undefined(Reason);
  else if (!L.isDefined())
    giveUp();
  return !stopped();
}

Lanes Interpreter::filled(const ValueType &T, State Is) const {
  Lanes Value;
  for (const Field &F : T.Fields)
    Value.append(F.lanes(Out.VScale), Lane(std::max(F.Element.Bits, 1u), Is));
  return Value;
}

const Lanes &Interpreter::value(unsigned Register) {
  const LoweredGlobal &Function = Current->Function;
  Lanes &Value = Current->Registers[Register];
  if (Register < Function.FirstConstant)
    return Value;
  const Op &Constant = Function.Ops[Register];
  if (Constant.Code == Operation::Literal)
    return Constant.Constant;
  if (Value.empty())
    Value = compute(Constant);
  return Value;
}

unsigned Interpreter::successor(const Op &Terminator) {
  if (Terminator.Operands.empty())
    return Terminator.Immediates[0];
  Lane Condition = operand(Terminator, 0)[0];
  // Trying both ways covers all that the source could have chosen.
  if (Condition.Is == State::Frozen && Condition.width() == 1)
    Condition = freeze(Lane(1, State::Undef));
  if (!requireValue(Condition, "branches on poison or undef"))
    return 0;
  unsigned Taken = Condition.Bits.isZero();
  if (Terminator.Code == Operation::Switch) {
    ArrayRef<Lane> Cases = Terminator.Constant;
    const Lane *Case =
        find_if(Cases, [&](const Lane &L) { return L.Bits == Condition.Bits; });
    Taken = Case == Cases.end() ? 0 : Case - Cases.begin() + 1;
    charge(Cases.size() / 16);
    if (Options.Listener && !Cases.empty())
      Options.Listener->compared(Condition.Bits,
                                 Cases[In.Seed % Cases.size()].Bits);
  }
  if (Options.Listener)
    Options.Listener->branched(Where, Taken);
  return Terminator.Immediates[Taken];
}

/// Sets the phis of a block all at once, and returns the operation after them.
unsigned Interpreter::enterBlock(unsigned Terminator, unsigned Block) {
  ArrayRef<Op> Ops = Current->Function.Ops;
  Values Incoming;
  unsigned Next = Block;
  for (; Ops[Next].Code == Operation::Phi; ++Next) {
    const Op &Phi = Ops[Next];
    unsigned From = find(Phi.Immediates, Terminator) - Phi.Immediates.begin();
    Incoming.push_back(operand(Phi, From));
    charge(1 + From / 16 + Incoming.back().size() / 4);
  }
  for (auto [Index, Value] : enumerate(Incoming)) {
    const Op &Phi = Ops[Block + Index];
    if (Phi.Flags)
      for (Lane &L : Value)
        applyFastMath(Phi.Flags, Phi.Type->scalar(), IsSource, L);
    if (Options.Listener && Depth == 1)
      Options.Listener->computed(Block + Index, Value);
    Current->Registers[Block + Index] = std::move(Value);
  }
  return Next;
}

Lanes Interpreter::runBody(const LoweredGlobal &Function, Values &Arguments) {
  const CallAttributes &Attributes = *Function.Attributes;
  if (Depth == MaxCallDepth)
    stop(Execution::OutOfSteps);
  if (Out.VScale < Attributes.MinVScale || Out.VScale > Attributes.MaxVScale)
    giveUp();
  charge(4 + Function.Ops.size() / 16);
  if (stopped())
    return {};

  if (Options.Listener)
    Options.Listener->entered(Function);
  Frame Locals{Function, std::vector<Lanes>(Function.Ops.size()), {}};
  SaveAndRestore InFrame(Current, &Locals);
  SaveAndRestore InCall(Depth, Depth + 1);
  SaveAndRestore AtCaller(Where);
  std::copy_n(Arguments.begin(), Function.NumParameters,
              Locals.Registers.begin());

  Lanes Result;
  for (unsigned Index = Function.NumParameters; !stopped();) {
    const Op &O = Function.Ops[Index];
    Where = {&Function, Index};
    if (Depth == 1)
      Out.LastOfEntry = Index;
    charge(1);
    if (O.Code == Operation::Branch || O.Code == Operation::Switch) {
      if (unsigned Block = successor(O); !stopped())
        Index = enterBlock(Index, Block);
      continue;
    }
    if (O.Code == Operation::Return || O.Code == Operation::Resume) {
      IsUnwinding = O.Code == Operation::Resume;
      if (!IsUnwinding && !O.Operands.empty())
        Result = operand(O, 0);
      break;
    }

    Lanes Value = compute(O);
    if (stopped())
      break;
    if (Options.Listener && Depth == 1 && !Value.empty() && !IsUnwinding)
      Options.Listener->computed(Index, Value);
    Locals.Registers[Index] = std::move(Value);
    int64_t Destination = -1;
    if (O.Code == Operation::Call)
      Destination =
          O.Immediates[IsUnwinding ? UnwindDestination : NormalDestination];
    if (Destination < 0 && IsUnwinding)
      break;
    IsUnwinding = false;
    Index = Destination < 0 ? Index + 1 : enterBlock(Index, Destination);
  }
  for (Object *Alloca : Locals.Allocas)
    Alloca->IsLive = false;
  return Result;
}

Execution Interpreter::run(SymbolId Entry) {
  const LoweredGlobal &Function = *P.find(Entry);
  Where = {&Function, Function.NumParameters};
  Out.LastOfEntry = Where.Index;
  const CallAttributes &Attributes = *Function.Attributes;
  if (Options.Source)
    Out.VScale = Options.Source->VScale;
  else if (Out.VScale = Attributes.MinVScale; P.Facts->HasScalableVectors)
    Out.VScale = std::min(Out.VScale << In.decide(Decision::VScale),
                          Attributes.MaxVScale);
  if (!Function.Unsupported.empty() || Out.VScale > 16) {
    stop(Execution::Unsupported, Function.Unsupported);
    return std::move(Out);
  }

  Call C{nullptr, &Function, {}, {}, Function.ResultType, {&Attributes}, {}};
  for (unsigned I = 0; I < Function.NumParameters; ++I) {
    C.Types.push_back(Function.Ops[I].Type);
    Lanes &Argument = C.Arguments.emplace_back();
    if (I < Options.Arguments.size() && Options.Arguments[I]) {
      Argument = *Options.Arguments[I];
      continue;
    }
    for (const Field &F : C.Types.back()->Fields)
      for (unsigned Count = F.lanes(Out.VScale); Count; --Count)
        Argument.push_back(
            In.draw({Origin::Argument, I, int64_t(Argument.size())}, F.Element,
                    {Attributes.parameter(I)}));
    charge(Argument.size());
  }
  if (Options.Listener)
    Options.Listener->called(C.Arguments);
  Out.Result = perform(C);
  Where.Index = Out.LastOfEntry;
  if (!stopped())
    Out.Memory = snapshot(nullptr);
  stop(IsUnwinding ? Execution::Unwound : Execution::Returned);

  if (IsSource)
    for (InputObject &O : In.Objects)
      O.IsUsedBySource |= O.IsUsed;
  return std::move(Out);
}

} // namespace passlens::interp
