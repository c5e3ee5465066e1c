// Takes a fresh fork's page faults before it has a job.
//
// A fork inherits no page tables for its code and must copy each page that it
// writes to. That is a quarter of what a small job costs.

#ifndef PASSLENS_PROCESS_PREFAULT_H
#define PASSLENS_PROCESS_PREFAULT_H

#include <cstddef>

namespace passlens {

/// Changes nothing that a pass can see, and answers `warm`. It takes Linux 5.14
/// to have an effect.
void prefaultPages();

/// Has the IR of a large module lie on huge pages. Passes chase pointers all
/// over it, and so run about a tenth faster.
void prepareHeap(size_t SourceSize);

} // namespace passlens

#endif
