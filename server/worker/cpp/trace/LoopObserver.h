// Reports the loops that loop passes create and delete.

#ifndef PASSLENS_TRACE_LOOPOBSERVER_H
#define PASSLENS_TRACE_LOOPOBSERVER_H

#include "process/Crash.h"
#include "trace/Tracer.h"

namespace passlens {

class LoopObserver : public PassRunObserver {
public:
  LoopObserver(TraceWriter &Writer, FunctionAnalysisManager &FAM)
      : Writer(Writer), FAM(FAM) {}

private:
  using UnitIds = MapVector<const Loop *, unsigned>;

  void runBegins(PassRun &R, const ChangeSet &) override {
    if (R.Pass->isLoopAdaptor())
      Known.clear();
    if (R.Unit.L && Known.empty()) {
      Writer.forgetLoops();
      Known = loopsOf(*R.Unit.F);
    }
  }

  void runEnds(PassRun &R, const ChangeSet &Own) override {
    auto KeepsCFG = [](const Change &C) { return C.InBlocks; };
    if (!R.Unit.L || (all_of(Own.Changes, KeepsCFG) && !R.UnitDeleted))
      return;
    UnitIds Now = Known;
    if (!runSafely([&] { Now = loopsOf(*R.Unit.F); }))
      return;
    json::Array Created = missingFrom(Known, Now);
    json::Array Deleted = missingFrom(Now, Known);
    Known = std::move(Now);
    if (!Created.empty() || !Deleted.empty())
      send("loops", json::Object{{"run", R.Id},
                                 {"created", std::move(Created)},
                                 {"deleted", std::move(Deleted)}});
  }

  /// LoopInfo never reuses a deleted loop's address, so it is a safe key.
  UnitIds loopsOf(Function &F) {
    UnitIds All;
    if (LoopInfo *LI = FAM.getCachedResult<LoopAnalysis>(F))
      for (Loop *L : LI->getLoopsInPreorder())
        All[L] = Writer.unit(IRUnit::of(*L));
    return All;
  }

  static json::Array missingFrom(const UnitIds &Some, const UnitIds &Others) {
    json::Array Missing;
    for (auto [L, UnitId] : Others)
      if (!Some.count(L))
        Missing.push_back(UnitId);
    return Missing;
  }

  TraceWriter &Writer;
  FunctionAnalysisManager &FAM;
  UnitIds Known;
};

} // namespace passlens

#endif
