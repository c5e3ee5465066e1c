// Divides the runs of the machine verifier between two jobs, which both
// generate code for the same module.
//
// The second job verifies the first functions, and stops once the last of them
// has its registers allocated, after which the verifier is quick. The main job
// verifies the rest, which is less, since it also audits the IR.

#ifndef PASSLENS_AUDIT_VERIFICATIONSHARE_H
#define PASSLENS_AUDIT_VERIFICATIONSHARE_H

#include "compat/LLVM.h"

namespace passlens {

/// This is the protocol's AuditShare.
enum class AuditShare { Whole, Main, MachineCode };

class VerificationShare {
public:
  VerificationShare(const Module &M, AuditShare Share) : Share(Share) {
    if (isWhole())
      return;
    double Left = ShareOfSecondJob * M.getInstructionCount();
    for (const Function &F : M)
      if (unsigned Size = F.getInstructionCount(); Size && Left > 0) {
        if (F.hasName())
          OfSecondJob[F.getName()] = {std::min(1.0, Left / Size), Left <= Size};
        Left -= Size;
      }
  }

  bool isWhole() const { return Share == AuditShare::Whole; }

  /// Returns whether this job makes the verification of F that is due now.
  bool takesNext(const Function &F) {
    auto It = OfSecondJob.find(F.getName());
    bool IsForSecondJob =
        It != OfSecondJob.end() && (It->second.Due += It->second.Fraction) >= 1;
    if (IsForSecondJob)
      It->second.Due -= 1;
    return IsForSecondJob == (Share == AuditShare::MachineCode);
  }

  bool isLastOfSecondJob(const Function &F) const {
    return OfSecondJob.lookup(F.getName()).IsLast;
  }

  /// Notes that the second job is through with F, and returns whether no work
  /// is left.
  bool isDoneAfter(const Function &F) {
    OfSecondJob.erase(F.getName());
    return Share == AuditShare::MachineCode && OfSecondJob.empty();
  }

private:
  /// With this share of the instructions, both jobs take about as long.
  static constexpr double ShareOfSecondJob = 0.6;

  struct Turns {
    double Fraction = 0;
    bool IsLast = false;
    double Due = 0;
  };

  AuditShare Share;
  /// Unlike an address, a name is the same in both jobs.
  StringMap<Turns> OfSecondJob;
};

} // namespace passlens

#endif
