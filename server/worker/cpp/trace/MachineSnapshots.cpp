// Prints machine functions as MIR, and cuts each one's assembly from the
// output.

#include "trace/MachineSnapshots.h"
#include "llvm/CodeGen/MIRPrinter.h"

using namespace passlens;

std::optional<MachineSnapshots::Print>
MachineSnapshots::print(Function *Only, bool Whole) const {
  Print P;
  raw_string_ostream OS(P.Text);
  for (Function &F : M) {
    if (Only && &F != Only)
      continue;
    if (auto Last = Finished.find(&F); Last != Finished.end()) {
      P.Language = Last->second.Language;
      OS << Last->second.Text;
    } else if (MachineFunction *MF = Machine.find(F)) {
      P.Language = P.Language.empty() ? "mir" : P.Language;
      compat::printMIR(OS, Machine.MMI, *MF);
    }
  }
  if (P.Language.empty())
    return std::nullopt;
  if (Whole && P.Language == "mir") {
    std::string Functions = std::exchange(P.Text, "");
    printMIR(OS, M);
    OS << Functions;
  }
  return P;
}

std::string MachineSnapshots::extract(Function *Only) {
  // llc would make an empty machine function for each other definition. An
  // alias or a block address needs its definition all the same.
  auto IsPinned = [](const Function &F) {
    return any_of(F.users(), IsaPred<GlobalAlias, GlobalIFunc, BlockAddress>) ||
           any_of(F, [](const BasicBlock &BB) { return BB.hasAddressTaken(); });
  };
  for (Function &F : M)
    if (Only && &F != Only && !F.isDeclaration() && !IsPinned(F)) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  if (std::optional<Print> P = print(Only, /*Whole=*/true))
    return P->Text;
  std::string Text;
  raw_string_ostream OS(Text);
  printMIR(OS, M);
  return Text;
}

void MachineSnapshots::runBegins(const PassRun &R) {
  if (R.Pass->CodeGen.EmitsAssembly && Machine.Assembly)
    AssemblyBeforeRun = Machine.Assembly->size();
}

void MachineSnapshots::runEnds(const PassRun &R, bool IsWanted) {
  if (!IsWanted || !R.Pass->CodeGen.IsLast || !R.Unit.F)
    return;
  std::optional<Print> Last;
  if (R.Pass->CodeGen.EmitsAssembly && Machine.Assembly)
    Last = Print{"assembly",
                 std::string(Machine.Assembly->begin() + AssemblyBeforeRun,
                             Machine.Assembly->end())};
  else
    Last = print(R.Unit.F, /*Whole=*/false);
  if (Last)
    Finished[R.Unit.F] = std::move(*Last);
}
