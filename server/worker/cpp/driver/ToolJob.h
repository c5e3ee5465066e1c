// Attaches a job's observers and sends its output, for opt and llc, and under
// either pass manager.

#ifndef PASSLENS_DRIVER_TOOLJOB_H
#define PASSLENS_DRIVER_TOOLJOB_H

#include "audit/MachineAuditor.h"
#include "driver/LoadedModule.h"
#include "trace/AnalysisCacheTracker.h"

namespace passlens {

class MiscompileAuditor;

class ToolJob {
public:
  /// Fields is the protocol's Job, and must outlive this object.
  ToolJob(LoadedModule &S, const json::Object &Fields);
  virtual ~ToolJob() = default;

  bool isTraced() const { return stringField(Fields, "watch") != "nothing"; }
  bool isAudited() const {
    return isTraced() && stringField(Fields, "watch") != "trace";
  }
  /// Env and CacheTracker are null under the legacy pass manager.
  void addObservers(Tracer &Trace, PassEnv *Env,
                    const AnalysisCacheTracker *CacheTracker);

  /// Returns whether the job wants everything that the tool would print.
  bool wantsStream() const { return Self.Crash->WantsStream; }
  [[noreturn]] void finish(Tracer *Trace);

  LoadedModule &S;
  const json::Object &Fields;
  MachineVerification VerifiesMachineCode = MachineVerification::Nobody;

protected:
  /// These observers are notified after the auditor, and before the others.
  virtual void addOwnObservers(Tracer &, PassEnv *, bool /*IsReplay*/) {}

  bool WantsModule;
  std::string ModuleText;

private:
  /// The tracer owns this observer.
  MiscompileAuditor *Miscompiles = nullptr;
};

} // namespace passlens

#endif
