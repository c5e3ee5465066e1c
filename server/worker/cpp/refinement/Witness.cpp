#include "refinement/Witness.h"
#include "refinement/Search.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"

namespace passlens::interp {

namespace {
/// Records the values that the instructions of the entry function take.
struct ValueLog : ExecutionListener {
  static constexpr size_t MaxEntries = 20'000;
  void computed(unsigned Index, const Lanes &Value) override {
    if (InOrder.size() < MaxEntries)
      InOrder.emplace_back(Index, Value);
    auto &[Count, Last] = Totals[Index];
    ++Count;
    Last = Value;
  }
  void called(ArrayRef<Lanes> Given) override { Arguments = Given.vec(); }

  std::vector<Lanes> Arguments;
  std::vector<std::pair<unsigned, Lanes>> InOrder;
  std::map<unsigned, std::pair<unsigned, Lanes>> Totals;
};

/// Writes values as the IR does, and gives the objects of the input names.
class ValuePrinter {
public:
  ValuePrinter(const Input &In, ArrayRef<const Program *> Programs,
               unsigned VScale)
      : In(In), Programs(Programs), VScale(VScale) {}

  /// An exact spelling is one that the IR's parser reads back.
  std::string value(const Lanes &Value, const ValueType &T,
                    bool IsExact = false);
  std::string object(ObjectId Id);
  std::string callee(const OutsideCall &Call);
  json::Array valuesOfInstructions(const ValueLog &Log,
                                   const LoweredGlobal &Function);
  json::Array circumstances(const Execution &E);
  void addArguments(const ValueLog &Log, const LoweredGlobal &Function,
                    json::Object &Out);

private:
  std::string symbol(SymbolId Symbol) const;
  std::string lane(const Lane &L, const ScalarType &T, bool IsExact);
  std::string pointer(const Lane &L, bool IsExact);
  std::string members(const Type &T, ArrayRef<Field> &Fields,
                      ArrayRef<Lane> &Rest, bool IsExact);

  const Input &In;
  ArrayRef<const Program *> Programs;
  unsigned VScale;
  DenseMap<ObjectId, unsigned> Numbers;
};
} // namespace

static std::string nameOfType(const Type &T) {
  std::string Name;
  raw_string_ostream OS(Name);
  T.print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  return Name;
}

static std::string printFloat(APFloat Value, bool IsExact) {
  if (!IsExact && !Value.isFinite())
    return Value.isNaN() ? "nan" : Value.isNegative() ? "-inf" : "inf";
  if (!IsExact ||
      (Value.isInteger() && abs(Value) < APFloat(Value.getSemantics(), 2048) &&
       APFloat::semanticsSizeInBits(Value.getSemantics()) <= 64)) {
    SmallString<32> Text;
    Value.toString(Text, /*FormatPrecision=*/0, /*FormatMaxPadding=*/10);
    return (Text + (Text.find_first_of(".E") == StringRef::npos ? ".0" : ""))
        .str();
  }
  // The IR writes a float in the format of a double, and each other type with a
  // letter of its own.
  bool Lost;
  if (&Value.getSemantics() == &APFloat::IEEEsingle())
    Value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Lost);
  APInt Bits = Value.bitcastToAPInt();
  unsigned Width = Bits.getBitWidth();
  StringRef Letter = Width == 64                                     ? ""
                     : Width == 80                                   ? "K"
                     : Width == 128                                  ? "L"
                     : &Value.getSemantics() == &APFloat::IEEEhalf() ? "H"
                                                                     : "R";
  std::string Digits = toString(Width == 128 ? Bits.rotl(64) : Bits, 16, false);
  return ("0x" + Letter + std::string(Width / 4 - Digits.size(), '0') + Digits)
      .str();
}

std::string ValuePrinter::symbol(SymbolId Symbol) const {
  for (const Program *P : Programs)
    if (const LoweredGlobal *G = P->find(Symbol))
      return G->Name.str();
  return "";
}

std::string ValuePrinter::object(ObjectId Id) {
  if (Id >= FirstLocalObject)
    return "a local object";
  if (SymbolId Symbol = In.Objects[Id].Symbol; Symbol != NoSymbol)
    return symbol(Symbol);
  return "@object" +
         utostr(Numbers.try_emplace(Id, Numbers.size() + 1).first->second);
}

std::string ValuePrinter::callee(const OutsideCall &Call) {
  return Call.Indirect ? object(Call.Indirect) : symbol(Call.Symbol);
}

std::string ValuePrinter::pointer(const Lane &L, bool IsExact) {
  if (!L.Object)
    return L.Bits.isZero()
               ? "null"
               : "inttoptr (i64 " + toString(L.Bits, 10, true) + " to ptr)";
  if (L.Object >= FirstLocalObject)
    return "a local address";
  int64_t Offset =
      SignExtend64(L.Bits.getZExtValue() - In.addressOf(L.Object), L.width());
  if (!Offset)
    return object(L.Object);
  if (IsExact)
    return "getelementptr (i8, ptr " + object(L.Object) + ", i64 " +
           itostr(Offset) + ")";
  return object(L.Object) + (Offset > 0 ? "+" : "") + itostr(Offset);
}

std::string ValuePrinter::lane(const Lane &L, const ScalarType &T,
                               bool IsExact) {
  if (L.KnownMask && !L.isDefined() && !L.isPoison()) {
    std::string Pattern = "0b";
    for (unsigned Bit = L.width(); Bit--;)
      Pattern += L.KnownMask >> Bit & 1 ? '0' + L.Bits[Bit] : '?';
    return Pattern;
  }
  switch (L.Is) {
  case State::Poison:
    return "poison";
  case State::Undef:
    return "undef";
  case State::Frozen:
    return "any value but poison";
  case State::Address:
    return "a local address";
  case State::Similar:
    return T.isFloat() ? "nan" : L.Bits.isNegative() ? "negative" : "positive";
  case State::Defined:
    break;
  default:
    return "unknown";
  }
  if (T.isPointer())
    return pointer(L, IsExact);
  if (T.isFloat())
    return printFloat(APFloat(*T.Semantics, L.Bits), IsExact);
  return T.Bits > 1       ? toString(L.Bits, 10, true)
         : L.Bits.isOne() ? "true"
                          : "false";
}

std::string ValuePrinter::members(const Type &T, ArrayRef<Field> &Fields,
                                  ArrayRef<Lane> &Rest, bool IsExact) {
  SmallVector<std::string> Parts;
  auto Prefix = [&](const Type &Member) {
    return IsExact ? nameOfType(Member) + " " : "";
  };
  if (T.isAggregateType()) {
    unsigned Count =
        T.isArrayTy() ? T.getArrayNumElements() : T.getStructNumElements();
    for (unsigned I = 0; I < Count; ++I) {
      const Type &Member = *T.getContainedType(T.isArrayTy() ? 0 : I);
      Parts.push_back(Prefix(Member) + members(Member, Fields, Rest, IsExact));
    }
    if (T.isArrayTy())
      return "[" + join(Parts, ", ") + "]";
    std::string Braced = "{ " + join(Parts, ", ") + " }";
    return cast<StructType>(T).isPacked() ? "<" + Braced + ">" : Braced;
  }
  const Field &F = Fields.front();
  Fields = Fields.drop_front();
  for (const Lane &L : Rest.take_front(F.lanes(VScale)))
    Parts.push_back((T.isVectorTy() ? Prefix(*T.getScalarType()) : "") +
                    lane(L, F.Element, IsExact));
  Rest = Rest.drop_front(F.lanes(VScale));
  return T.isVectorTy() ? "<" + join(Parts, ", ") + ">" : Parts.front();
}

std::string ValuePrinter::value(const Lanes &Value, const ValueType &T,
                                bool IsExact) {
  if (T.IR->isVoidTy())
    return "void";
  ArrayRef<Field> Fields = T.Fields;
  ArrayRef<Lane> Rest = Value;
  if (!Value.empty() &&
      all_of(Value, [](const Lane &L) { return L.isPoison(); }))
    return "poison";
  return members(*T.IR, Fields, Rest, IsExact);
}

void ValuePrinter::addArguments(const ValueLog &Log,
                                const LoweredGlobal &Function,
                                json::Object &Out) {
  json::Array Arguments;
  for (unsigned Index = 0; Index < Function.NumParameters; ++Index) {
    const Op &Parameter = Function.Ops[Index];
    const Lanes &Value = Log.Arguments[Index];
    Arguments.push_back(json::Object{
        {"name", json::fixUTF8(Parameter.Text)},
        {"value", json::fixUTF8(value(Value, *Parameter.Type))},
        {"constant", json::fixUTF8(nameOfType(*Parameter.Type->IR) + " " +
                                   value(Value, *Parameter.Type, true))}});
  }
  Out["function"] = json::fixUTF8(Function.Name);
  Out["arguments"] = std::move(Arguments);
}

json::Array ValuePrinter::valuesOfInstructions(const ValueLog &Log,
                                               const LoweredGlobal &Function) {
  static constexpr size_t MaxValuesShown = 4;
  std::map<unsigned, SmallVector<std::string, 1>> Texts;
  for (const auto &[Index, Value] : Log.InOrder)
    if (Texts[Index].size() < MaxValuesShown)
      Texts[Index].push_back(
          json::fixUTF8(value(Value, *Function.Ops[Index].Type)));
  json::Array Values;
  for (auto &[Index, First] : Texts) {
    const auto &[Count, Last] = Log.Totals.at(Index);
    Values.push_back(json::Object{
        {"instruction", Index - Function.NumParameters},
        {"first", json::Array(First)},
        {"last", json::fixUTF8(value(Last, *Function.Ops[Index].Type))},
        {"count", Count}});
  }
  return Values;
}

/// Lists the parts of the input that are not arguments, as short clauses.
json::Array ValuePrinter::circumstances(const Execution &E) {
  static constexpr size_t MaxValuesShown = 24;
  auto CallNumber = [&](uint64_t Number) {
    return Number < E.Calls.size() ? "call " + utostr(Number + 1) + " (" +
                                         callee(E.Calls[Number]) + ")"
                                   : "a call without side effects";
  };
  MapVector<std::string, SmallVector<std::string>, StringMap<unsigned>> Groups;
  std::vector<Cell> Cells = In.Cells;
  sort(Cells, [](const Cell &A, const Cell &B) {
    return std::tie(A.From.Kind, A.From.Owner, A.From.Position) <
           std::tie(B.From.Kind, B.From.Owner, B.From.Position);
  });
  for (Cell &C : Cells) {
    if (!C.IsUsed || C.From.Kind == Origin::Argument)
      continue;
    C.Value.Bits += C.Value.Object ? In.addressOf(C.Value.Object) : 0;
    std::string Text = lane(C.Value, C.Type, false);
    if (C.From.Kind == Origin::Result) {
      Groups[CallNumber(C.From.Owner) + " returns"].push_back(Text);
    } else if (C.From.Kind == Origin::Memory) {
      const ByteSeries &Series = In.Series[C.From.Owner];
      std::string Holder =
          Series.Object ? object(Series.Object) : "a local object";
      std::string Type =
          C.Type.isInteger() ? "i" + utostr(C.Type.Bits) + " " : "";
      Groups[(Series.Call < 0 ? ""
                              : "after " + CallNumber(Series.Call) + ", ") +
             Holder + " holds"]
          .push_back(Type + Text + " at " + itostr(C.From.Position));
    }
  }
  json::Array Clauses;
  for (auto &[Start, Values] : Groups)
    Clauses.push_back(json::fixUTF8(
        Start + " " + join(ArrayRef(Values).take_front(MaxValuesShown), ", ") +
        (Values.size() > MaxValuesShown ? ", ..." : "")));
  for (auto [Number, Call] : enumerate(E.Calls)) {
    if (E.End == Execution::Exited && Number + 1 == E.Calls.size())
      Clauses.push_back(json::fixUTF8(CallNumber(Number) + " does not return"));
    else if (Call.Effect == CallEffect::Unwinds)
      Clauses.push_back(json::fixUTF8(CallNumber(Number) + " throws"));
    else if (Call.Effect == CallEffect::Frees ||
             Call.Effect == CallEffect::ReturnsArgument)
      Clauses.push_back(json::fixUTF8(
          CallNumber(Number) +
          (Call.Effect == CallEffect::Frees ? " frees" : " returns") +
          " its argument " + utostr(Call.ChosenArgument + 1)));
  }
  for (auto [Id, O] : enumerate(In.Objects))
    if (O.IsUsed && O.Skew)
      Clauses.push_back(object(Id) + " has an alignment of " +
                        utostr(O.Skew & -O.Skew));
  if (VScale > 1)
    Clauses.push_back("vscale is " + utostr(VScale));
  return Clauses;
}

/// Returns the target's first instruction whose value differs from that of the
/// source's instruction with the same name, the same time round.
static std::optional<unsigned> firstDivergence(const FunctionPair &Pair,
                                               const Input &In, unsigned VScale,
                                               const ValueLog &Source,
                                               const ValueLog &Target) {
  StringMap<SmallVector<std::pair<const ValueType *, const Lanes *>, 1>> ByName;
  for (const auto &[Index, Value] : reverse(Source.InOrder))
    ByName[Pair.source().Ops[Index].Text].emplace_back(
        Pair.source().Ops[Index].Type, &Value);
  for (const auto &[Index, Value] : Target.InOrder) {
    const Op &O = Pair.target().Ops[Index];
    auto &Earlier = ByName[O.Text];
    if (Earlier.empty() || O.Text.size() < 2 || isDigit(O.Text[1]))
      continue;
    auto [Type, Expected] = Earlier.pop_back_val();
    size_t At = 0;
    if (Type == O.Type)
      for (const Field &F : Type->Fields)
        for (unsigned Count = F.lanes(VScale); Count; --Count, ++At)
          if (isRuledOut((*Expected)[At], Value[At], F.Element, Pair, In))
            return Index;
  }
  return std::nullopt;
}

static std::string printEnding(const Execution &E,
                               const LoweredGlobal &Function,
                               ValuePrinter &Printer) {
  switch (E.End) {
  case Execution::Returned:
    return Printer.value(E.Result, *Function.ResultType);
  case Execution::Unwound:
    return "an exception";
  case Execution::Exited:
    return "a call of " + Printer.callee(E.Calls.back());
  default:
    return "undefined behavior";
  }
}

static std::string printBytes(const Lanes &Bytes) {
  SmallVector<std::string> Parts;
  for (const Lane &L : Bytes)
    Parts.push_back(L.isPoison()           ? "poison"
                    : L.Is == State::Undef ? "undef"
                    : !L.isDefined()
                        ? "any"
                        : "0x" + utohexstr(L.Bits.getZExtValue(), true, 2));
  return join(Parts, " ");
}

json::Object describeWitness(const FunctionPair &Pair, Input In) {
  ValueLog SourceLog, TargetLog;
  Comparison Outcome =
      compare(Pair, In, MaxStepsPerExecution, &SourceLog, &TargetLog);
  const Difference &D = *Outcome.Found;
  const Execution &Source = Outcome.Source, &Target = Outcome.Target;
  const Program *Programs[] = {Pair.Before, Pair.After};
  ValuePrinter Printer(In, Programs, Source.VScale);
  json::Object Out;
  Printer.addArguments(SourceLog, Pair.source(), Out);

  std::string Before = printEnding(Source, Pair.source(), Printer), After;
  auto CalleeOf = [&](const Execution &E) {
    return size_t(D.AtCall) < E.Calls.size() ? Printer.callee(E.Calls[D.AtCall])
                                             : "nothing";
  };
  json::Object What;
  switch (D.Kind) {
  case Difference::Argument:
    What["argument"] = D.Position;
    [[fallthrough]];
  case Difference::Result:
    What["kind"] = D.Kind == Difference::Result ? "result" : "argument";
    Before = Printer.value(D.Before, *D.Type);
    After = Printer.value(D.After, *D.Type);
    break;
  case Difference::Memory:
    What = json::Object{{"kind", "memory"},
                        {"object", json::fixUTF8(Printer.object(D.Object))},
                        {"offset", D.Position}};
    Before = printBytes(D.Before);
    After = printBytes(D.After);
    break;
  case Difference::Call:
    What = json::Object{{"kind", "call"}, {"number", D.AtCall}};
    Before = CalleeOf(Source);
    After = CalleeOf(Target);
    break;
  case Difference::Unwinding:
    What["kind"] = "result";
    After = printEnding(Target, Pair.target(), Printer);
    break;
  case Difference::UndefinedBehavior:
    What =
        json::Object{{"kind", "undefined_behavior"},
                     {"reason", Target.Reason.str()},
                     {"function", json::fixUTF8(Target.Where.Function->Name)}};
    After = "undefined behavior";
    break;
  }
  if (D.AtCall >= 0)
    What["callee"] = json::fixUTF8(CalleeOf(Source));

  unsigned Shows = size_t(D.AtCall) < Target.Calls.size()
                       ? Target.Calls[D.AtCall].InEntry
                       : Target.LastOfEntry;
  unsigned Parts =
      firstDivergence(Pair, In, Source.VScale, SourceLog, TargetLog)
          .value_or(Shows);
  Out["difference"] = std::move(What);
  Out["before"] = json::fixUTF8(Before);
  Out["after"] = json::fixUTF8(After);
  Out["circumstances"] = Printer.circumstances(Source);
  Out["values_before"] = Printer.valuesOfInstructions(SourceLog, Pair.source());
  Out["values_after"] = Printer.valuesOfInstructions(TargetLog, Pair.target());
  Out["divergence"] = Parts - Pair.target().NumParameters;
  return Out;
}

json::Object evaluateFunction(const Program &P, SymbolId Function,
                              ArrayRef<std::optional<Lanes>> Arguments) {
  static constexpr uint64_t MaxSteps = 20'000'000;
  Input In(*P.Facts, std::make_shared<InputHints>(), 1, Input::Style::Plain);
  ValueLog Log;
  ExecutionOptions Options;
  Options.Counterpart = &P;
  Options.IsAlone = true;
  Options.MaxSteps = MaxSteps;
  Options.Arguments = Arguments;
  Options.Listener = &Log;
  Execution E = execute(P, Function, In, Options);

  const LoweredGlobal &Entry = *P.find(Function);
  const Program *Programs[] = {&P};
  ValuePrinter Printer(In, Programs, E.VScale);
  json::Object Out{{"ending", spell(E.End)},
                   {"reason", json::fixUTF8(E.Reason)},
                   {"last", E.LastOfEntry - Entry.NumParameters}};
  if (Log.Arguments.size() == Entry.NumParameters)
    Printer.addArguments(Log, Entry, Out);
  if (E.isConclusive())
    Out["result"] = json::fixUTF8(printEnding(E, Entry, Printer));
  Out["circumstances"] = Printer.circumstances(E);
  Out["values"] = Printer.valuesOfInstructions(Log, Entry);
  return Out;
}

StringRef spell(Execution::Ending End) {
  switch (End) {
  case Execution::Returned:
    return "returned";
  case Execution::Unwound:
    return "unwound";
  case Execution::Exited:
    return "exited";
  case Execution::UndefinedBehavior:
    return "undefined_behavior";
  case Execution::OutOfSteps:
    return "out_of_steps";
  case Execution::Unsupported:
    return "unsupported";
  default:
    return "unspecified";
  }
}

} // namespace passlens::interp
