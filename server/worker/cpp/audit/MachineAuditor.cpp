// Verifies changed machine functions, and decides which pass is to blame.

#include "audit/MachineAuditor.h"
#include "audit/VerifyMachineCode.h"
#include "process/Crash.h"

using namespace passlens;

MachineAuditor::MachineAuditor(Tracer &Trace, FindingReporter &Findings,
                               MachineVerification By, AuditShare Share)
    : Trace(Trace), Findings(Findings), By(By), Share(Trace.M, Share) {
  listenToVerifierFailure(
      [this](StringRef Crash) { pipelineVerifierFailed(Crash); });
}

void MachineAuditor::runBegins(const PassRun &R) {
  // The assembly printer takes long, and no verifier follows it.
  if (R.Pass->CodeGen.EmitsAssembly && Share.isDoneAfter(*R.Unit.F))
    finish("done");
}

static bool isAllocated(const MachineFunction *MF) {
  return MF && MF->getProperties().hasProperty(
                   MachineFunctionProperties::Property::NoVRegs);
}

void MachineAuditor::runEnds(const PassRun &R, const ChangeSet &Own) {
  const CodeGenTraits &Traits = R.Pass->CodeGen;
  if (R.Unit.Level != Level::MachineFunction && !Traits.UsesMachineCode)
    return;
  LastMachineRun = R.Id;
  for (const Function *F : std::exchange(BeingVerified, {}))
    Unverified.erase(F);

  for (Function *F : Own.MachineChanges) {
    if (Share.isLastOfSecondJob(*F) && isAllocated(Trace.Machine->find(*F)) &&
        Share.isDoneAfter(*F))
      finish("done");
    UnverifiedChange Change{R.Id, std::nullopt};
    // Instruction selection is several passes with no verifier between them.
    // What each leaves tells them apart if the next verifier fails.
    if (MachineFunction *MF = Trace.Machine->find(*F);
        MF && Traits.PrecedesFinalizeISel &&
        By != MachineVerification::Nobody && Share.isWhole())
      Change.Errors = runMachineVerifier(*MF, nullptr);
    Unverified[F].push_back(std::move(Change));
  }
  if (Traits.IsVerifiedAfter && R.Unit.F)
    verify(R, *R.Unit.F);
  else if (Traits.IsVerifiedAfter)
    for (Function &F : Trace.M)
      verify(R, F);
  if (Traits.IsLast && R.Unit.F && Share.isDoneAfter(*R.Unit.F))
    finish("done");
}

void MachineAuditor::verify(const PassRun &R, Function &F) {
  MachineFunction *MF = Trace.Machine->find(F);
  if (!MF || !Unverified.count(&F) || Findings.isInvalid(&F))
    return;
  if (By == MachineVerification::Pipeline)
    return BeingVerified.push_back(&F);
  if (By == MachineVerification::Nobody || R.Pass->CodeGen.PrecedesFinalizeISel)
    return;
  std::optional<std::string> Errors = "";
  uint64_t Hash = Trace.Machine->latest(F).HashForVerifier;
  if (std::exchange(LastVerifiedHash[&F], Hash) != Hash && Share.takesNext(F))
    Errors = runMachineVerifier(*MF, R.Unit.F ? R.LegacyPass : nullptr);
  if (!Errors)
    Findings.auditFailed(R.Id, "machineverifier", OutOfMemory);
  else if (!Errors->empty())
    report(R.Id, F, *Errors);
  Unverified.erase(&F);
}

void MachineAuditor::pipelineVerifierFailed(StringRef Crash) {
  std::string Errors = machineErrorsSince(Self.Crash->ErrorsTaken);
  Function *F = Trace.M.getFunction(functionOfMachineErrors(Errors));
  if (!F && !Crash.empty() && BeingVerified.size() == 1) {
    F = BeingVerified.front();
    Errors = machineErrorForCrash(Crash);
  }
  if (Errors.empty())
    return;
  if (F && LastMachineRun && Trace.Machine->find(*F) && !Findings.isInvalid(F))
    report(*LastMachineRun, *F, Errors);
  Findings.updateCrashContext(nullptr);
}

void MachineAuditor::report(unsigned LastRun, Function &F, StringRef Errors) {
  std::vector<Problem> Problems =
      explainMachineErrors(Errors, *Trace.Machine->find(F), &*Trace.Machine);
  if (Problems.empty())
    return;
  // The last change is at fault, unless the same error was there before it.
  ArrayRef<UnverifiedChange> Changes = Unverified[&F];
  while (Changes.size() > 1) {
    const std::optional<std::string> &Earlier =
        Changes.drop_back().back().Errors;
    if (!Earlier || !StringRef(*Earlier).contains(Problems.front().Detail))
      break;
    Changes = Changes.drop_back();
  }
  Findings.reportInvalid(Changes.empty() ? LastRun : Changes.back().RunId, &F,
                         Problems);
}
