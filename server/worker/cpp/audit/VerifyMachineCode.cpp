// Reads the machine verifier's output, which is its only way to report.

#include "audit/VerifyMachineCode.h"
#include "audit/KillFlags.h"
#include "process/Crash.h"
#include "process/OutputCapture.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/Passes.h"
#include <unistd.h>

using namespace passlens;

static constexpr StringLiteral MachineErrorStart = "*** Bad machine code: ";
static constexpr size_t MaxMachineErrors = 100, MaxVerifierOutput = 64 << 20;
/// With fewer blocks, finding the kills takes longer than it saves.
static constexpr unsigned MinBlocksForKills = 64;

std::string passlens::machineErrorsSince(size_t Size) {
  // A dump of the function comes before the first error.
  std::string Printed = tailOf(STDERR_FILENO, Size, MaxVerifierOutput);
  return StringRef(Printed)
      .substr(Printed.find(MachineErrorStart.data()))
      .str();
}

std::string passlens::machineErrorForCrash(StringRef Crash) {
  return (MachineErrorStart + "The verifier crashes on this function ***\n" +
          Crash)
      .str();
}

static std::optional<std::string> verifyAsItIs(const MachineFunction &MF,
                                               Pass *P) {
  size_t Before = errorsSoFar();
  uint64_t Written = errs().tell();
  std::string Errors;
  auto ReadErrors = [&] {
    errs().SetUnbuffered();
    if (errs().tell() != Written)
      Errors = machineErrorsSince(Before);
  };
  errs().SetBufferSize(1 << 16);
  // The verifier goes on after an error, and may crash on what it has reported.
  std::optional<std::string> Crash =
      catchCrash([&] { compat::verifyMachineFunction(MF, P); }, ReadErrors);
  if (Crash == OutOfMemory)
    return std::nullopt;
  if (Crash)
    return Errors.empty() ? machineErrorForCrash(*Crash) : Errors;
  ReadErrors();
  if (errs().tell() != Written)
    dropErrorsAfter(Before);
  return Errors;
}

/// The verifier compares kill flags with LiveVariables, which sets them itself,
/// and with each subrange of a live interval, which a flag cannot describe.
static bool mayAddKills(const MachineFunction &MF, Pass *P) {
  auto IsAvailable = [&](char &ID) {
    return P && P->getResolver()->getAnalysisIfAvailable(&ID);
  };
  return !IsAvailable(LiveVariablesID) &&
         !(IsAvailable(LiveIntervalsID) &&
           MF.getRegInfo().subRegLivenessEnabled());
}

/// A kill flag only adds to what the verifier demands. So if it accepts MF with
/// the missing flags, which is quicker, it would accept MF without them.
static bool isValidWithAllKills(MachineFunction &MF, Pass *P) {
  std::vector<MachineOperand *> Kills;
  if (MF.size() >= MinBlocksForKills && MF.getRegInfo().getNumVirtRegs() &&
      mayAddKills(MF, P))
    runSafely([&] { Kills = findMissingKills(MF); });
  if (Kills.empty())
    return false;
  for (MachineOperand *MO : Kills)
    MO->setIsKill(true);
  bool IsValid = verifyAsItIs(MF, P) == "";
  for (MachineOperand *MO : Kills)
    MO->setIsKill(false);
  return IsValid;
}

std::optional<std::string> passlens::runMachineVerifier(MachineFunction &MF,
                                                        Pass *P) {
  return isValidWithAllKills(MF, P) ? "" : verifyAsItIs(MF, P);
}

StringRef passlens::functionOfMachineErrors(StringRef Errors) {
  return Errors.split("\n- function:").second.split('\n').first.trim();
}

static const MachineInstr *findInstruction(const MachineBasicBlock &MBB,
                                           StringRef Text) {
  for (const MachineInstr &MI : MBB.instrs()) {
    std::string Printed;
    raw_string_ostream OS(Printed);
    if (runSafely([&] { MI.print(OS, /*IsStandalone=*/true); }) &&
        StringRef(Printed).trim() == Text)
      return &MI;
  }
  return nullptr;
}

/// Error is the text after MachineErrorStart.
static Problem explainMachineError(StringRef Error, const MachineFunction &MF,
                                   const MachineCodeTracker *Tracker) {
  auto [Message, Context] = Error.split(" ***\n");
  Problem P{"machine_verifier", Message.str(), &MF.getFunction()};
  const MachineBasicBlock *MBB = nullptr;
  const MachineInstr *MI = nullptr;
  StringRef Instruction;
  std::vector<ProblemSite> Details;
  for (StringRef Line : split(Context.trim(), '\n')) {
    if (unsigned Number; Line.consume_front("- basic block: %bb.")) {
      if (!Line.consumeInteger(10, Number) && Number < MF.getNumBlockIDs())
        MBB = MF.getBlockNumbered(Number);
    } else if (Line.consume_front("- instruction: ")) {
      // With slot indexes, the instruction's index and a tab come first.
      auto [Index, Rest] = Line.split('\t');
      Instruction = (Rest.empty() || Index.contains(' ') ? Line : Rest).trim();
      MI = MBB ? findInstruction(*MBB, Instruction) : nullptr;
    } else if (!Line.starts_with("- function:") && !Line.trim().empty() &&
               !Line.contains(": Assertion ")) {
      Line.consume_front("- ");
      Details.emplace_back(Line);
    }
  }
  if (MBB) {
    MachineSite Site{"%bb." + std::to_string(MBB->getNumber()),
                     MI ? positionOf(*MI) : positionOf(*MBB),
                     MI && Tracker ? Tracker->originOf(*MI) : std::nullopt};
    P.Sites.emplace_back(Instruction, std::move(Site));
    // The block of IR is the nearest thing that a file without MIR has.
    if (const BasicBlock *BB = MBB->getBasicBlock(); BB && Tracker)
      P.Sites.emplace_back(BB);
  }
  append_range(P.Sites, Details);
  return P;
}

std::vector<Problem>
passlens::explainMachineErrors(StringRef Errors, const MachineFunction &MF,
                               const MachineCodeTracker *Tracker) {
  std::vector<Problem> Problems;
  for (StringRef Error : drop_begin(split(Errors, MachineErrorStart))) {
    Problems.push_back(explainMachineError(Error, MF, Tracker));
    // One fault of a pass gives many errors, and the first is enough.
    if (Tracker || Problems.size() == MaxMachineErrors)
      break;
  }
  return Problems;
}
