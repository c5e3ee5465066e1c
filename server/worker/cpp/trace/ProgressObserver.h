// Estimates a job's progress. Each top-level pass is weighted by the number of
// passes inside it, and advances by the share of functions that it has seen.

#ifndef PASSLENS_TRACE_PROGRESSOBSERVER_H
#define PASSLENS_TRACE_PROGRESSOBSERVER_H

#include "trace/PassRun.h"

namespace passlens {

class ProgressObserver : public PassRunObserver {
public:
  explicit ProgressObserver(const Module &M) : M(M) {}
  /// Adds passes that are about to run.
  void expect(unsigned NumLeaves) { Total += NumLeaves; }

private:
  void runBegins(PassRun &R, const ChangeSet &) override {
    if (!R.Parent) {
      Done += std::exchange(Current, R.Pass->NumLeaves);
      Seen.clear();
      Definitions =
          count_if(M, [](const Function &F) { return !F.isDeclaration(); });
    } else if (R.Parent->Unit.Level == Level::Module &&
               R.Parent->Pass->NumLeaves * 2 > Current) {
      for (const Function *F : R.Unit.functions())
        Seen.insert(F);
    } else {
      return;
    }
    double Share = std::min(1.0, Seen.size() / (Definitions + 1.0));
    unsigned Now = std::min(1000.0, 1000 * (Done + Current * Share) / Total);
    if (Now > Sent)
      send("progress", Sent = Now);
  }

  const Module &M;
  unsigned Total = 1, Done = 0, Current = 0, Definitions = 0, Sent = 0;
  DenseSet<const Function *> Seen;
};

/// Estimates the progress of the code generator, which spends most of its time
/// on one function after another, by the share of functions that it has freed.
class CodeGenProgressObserver : public PassRunObserver {
public:
  explicit CodeGenProgressObserver(const Module &M)
      : Total(1 + count_if(M, [](const Function &F) { return !F.empty(); })) {}

private:
  void runEnds(PassRun &R, const ChangeSet &) override {
    if (R.Pass->CodeGen.IsLast && Done + 1 < Total)
      send("progress", 1000 * ++Done / Total);
  }

  uint64_t Total, Done = 0;
};

} // namespace passlens

#endif
