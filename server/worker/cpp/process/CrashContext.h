// Defines the shared memory from which a parent reports its child's crash.

#ifndef PASSLENS_PROCESS_CRASHCONTEXT_H
#define PASSLENS_PROCESS_CRASHCONTEXT_H

#include "llvm/ADT/StringRef.h"
#include <algorithm>
#include <cstring>

namespace passlens {
using namespace llvm;

/// A string that needs no heap and is truncated to its capacity.
template <size_t Capacity> class FixedText {
public:
  void operator=(StringRef Text) {
    Size = std::min(Text.size(), Capacity);
    std::copy_n(Text.data(), Size, Data);
  }
  StringRef get() const { return {Data, std::min(Size, Capacity)}; }

private:
  size_t Size;
  char Data[Capacity];
};

/// All fields start as zeros.
struct CrashContext {
  /// The process has sent its last event, so its exit is not a crash.
  bool Finished;
  /// A crash now would be in an audit or the final verifier, not in a pass.
  bool InAudit, InFinalVerifier;
  /// The job wants the standard output even after a crash.
  bool WantsStream, StreamsMerged;

  /// This is the protocol's TerminationCause, if the process recorded one.
  FixedText<32> Cause;
  int Signal;
  FixedText<4096> Message;
  void *Frames[48];
  int NumFrames;

  FixedText<256> Pass;
  FixedText<1024> Unit;
  /// Each is one more than the index, and zero for none.
  unsigned Element, CausedByFinding;
  /// This many bytes of the standard error have been sent as events.
  size_t ErrorsTaken;

  /// Events buffers Pending bytes of whole events, of which Written are sent.
  size_t Pending, Written;
  char Events[1 << 16];
};

/// Holds the resources that a process shares with its parent.
struct ProcessLink {
  CrashContext *Crash;
  int Socket;
  /// These in-memory files replace the standard output and error.
  int Out, Err;

  static ProcessLink create(int Socket);
  void release();
};

/// This is the link of the current process.
extern ProcessLink Self;

} // namespace passlens

#endif
