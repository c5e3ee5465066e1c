// Sends each analysis name, IR unit and pass instance of a trace once.

#include "trace/TraceWriter.h"

using namespace passlens;

unsigned TraceWriter::name(StringRef Analysis) {
  auto [Entry, IsNew] = Names.try_emplace(Analysis, Names.size());
  if (IsNew)
    send("name", text(Analysis));
  return Entry->second;
}

unsigned TraceWriter::unit(const IRUnit &U) {
  // The key avoids addresses, so that a replay numbers its units alike.
  SmallString<128> Key;
  raw_svector_ostream OS(Key);
  OS << char(U.Level) << U.Name;
  SmallVector<Function *, 2> Functions = U.functions();
  for (const Function *F : Functions)
    if (!F->hasName())
      OS << '\0' << F;
    else if (U.Level != Level::Function)
      OS << '\0' << F->getName();
  unsigned LoopId = 0;
  if (U.L) {
    LoopId = LoopIds.try_emplace(U.L, LoopIds.size()).first->second;
    std::optional<ValuePos> Header = Input.of(*U.L->getHeader());
    OS << '\0' << LoopId << ' ' << U.L->getLoopDepth() << ' '
       << (Header ? Header->Block : ValuePos::None);
  }
  auto [Entry, IsNew] = Units.try_emplace(Key, Units.size());
  if (!IsNew)
    return Entry->second;

  json::Array Printed;
  for (const Function *F : Functions)
    Printed.push_back(text(nameOf(*F)));
  json::Object Fields{{"level", spell(U.Level)},
                      {"name", text(U.Name)},
                      {"functions", std::move(Printed)}};
  if (U.L) {
    Fields["origin"] = Input.of(*U.L->getHeader());
    Fields["loop_id"] = LoopId;
    Fields["depth"] = U.L->getLoopDepth();
  } else if (Functions.size() == 1) {
    Fields["origin"] = Input.of(*Functions.front());
  }
  send("unit", std::move(Fields));
  return Entry->second;
}

const PassInstance &TraceWriter::addInstance(const PassInstance *Parent,
                                             const PassTag &T, StringRef Class,
                                             Level L, bool IsAdaptor) {
  static constexpr StringLiteral Roles[] = {"written", "member", "implicit"};
  const PassInstance &S = Instances.emplace_back(
      PassInstance{T, unsigned(Instances.size()), Class.str(),
                   T.IsLoopNestPass ? Level::LoopNest : L, IsAdaptor});
  sendStreamed("pass_instance", [&](json::OStream &J) {
    J.object([&] {
      J.attribute("role", Roles[static_cast<int>(S.Role)]);
      J.attribute("pass", text(S.Name));
      J.attribute("class", text(Class));
      J.attribute("level", spell(S.Level));
      J.attribute("adaptor", IsAdaptor);
      if (Parent)
        J.attribute("parent", Parent->Id);
      if (S.Element != NoElement)
        J.attribute("element", S.Element);
    });
  });
  return S;
}
