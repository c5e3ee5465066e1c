// The memory that a process shares with its parent, so that the parent can
// tell how it died, whatever killed it.

#ifndef PASSLENS_PROCESS_CRASHCONTEXT_H
#define PASSLENS_PROCESS_CRASHCONTEXT_H

#include "llvm/ADT/StringRef.h"
#include <algorithm>
#include <cstring>

namespace passlens {
using namespace llvm;

/// A string that needs no heap, and is cut to fit.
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

/// Starts as zeros.
struct CrashContext {
  /// The process said its last word itself.
  bool Finished;
  /// A death is an audit's or the final verifier's, and not a pass's.
  bool InAudit, InFinalVerifier;
  /// The job wants the standard output even if it dies.
  bool WantsStream, StreamsMerged;

  /// A DeathCause as the protocol spells it, if the process knew it.
  FixedText<32> Cause;
  int Signal;
  FixedText<4096> Message;
  void *Frames[48];
  int NumFrames;

  FixedText<256> Pass;
  FixedText<1024> Unit;
  /// Each is one more than the index, and zero for none.
  unsigned Element, CausedByFinding;
  /// How much of the standard error has been sent as events.
  size_t ErrorsTaken;

  /// Whole events that wait to be written, and how much of them has been.
  size_t Pending, Written;
  char Events[1 << 16];
};

/// What a process and its parent both hold.
struct ProcessLink {
  CrashContext *Crash;
  int Socket;
  /// Files in memory, which stand in for the standard output and error.
  int Out, Err;

  static ProcessLink create(int Socket);
  void release();
};

/// This process's own.
extern ProcessLink Self;

} // namespace passlens

#endif
