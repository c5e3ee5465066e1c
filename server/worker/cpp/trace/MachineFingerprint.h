// Summarises a machine function, so that a change to it can be detected.

#ifndef PASSLENS_TRACE_MACHINEFINGERPRINT_H
#define PASSLENS_TRACE_MACHINEFINGERPRINT_H

#include "compat/MachineIR.h"

namespace passlens {

struct MachineFingerprint {
  /// The hash covers what MIR shows, apart from the target's own function info.
  uint64_t Hash = 0;
  /// This leaves out what cannot change the machine verifier's answer.
  uint64_t HashForVerifier = 0;
  /// Debug instructions are not counted.
  int Instructions = 0;

  static MachineFingerprint of(const MachineFunction &MF);
};

} // namespace passlens

#endif
