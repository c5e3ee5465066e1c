// Holds the output of a job of llc, under either pass manager.

#ifndef PASSLENS_DRIVER_LLCJOB_H
#define PASSLENS_DRIVER_LLCJOB_H

#include "driver/LlcModule.h"
#include "driver/ToolJob.h"

namespace passlens {

class LlcJob : public ToolJob {
public:
  LlcJob(LlcModule &Input, const json::Object &Fields);

  /// Returns the stream for the assembly, the object file or the MIR.
  raw_pwrite_stream &output() {
    return IsBuffered ? static_cast<raw_pwrite_stream &>(Buffered) : outs();
  }
  /// Returns null without -split-dwarf-output.
  raw_pwrite_stream *dwoOutput() { return Dwo.get(); }
  /// Returns a tracer that also follows machine code, or null if none is
  /// wanted.
  std::unique_ptr<Tracer> createTracer(const MachineModuleInfo &MMI,
                                       MachineCodeTracker::Lookup Find);
  /// Writes the output that was held back, and ends the job.
  [[noreturn]] void writeAndFinish(Tracer *Trace);

  LlcModule &Input;
  /// This holds the output unless that goes straight to the standard output.
  SmallString<0> Buffer;

private:
  bool WritesToStdout, IsBuffered;
  raw_svector_ostream Buffered{Buffer};
  std::unique_ptr<raw_fd_ostream> Dwo;
};

/// Returns whether -verify-machineinstrs is given, be it as true or as false.
bool choosesMachineVerification();

/// These run a job under the legacy and under the new pass manager.
[[noreturn]] void generateCode(LlcJob &J);
[[noreturn]] void generateCodeWithNewManager(LlcJob &J);

} // namespace passlens

#endif
