// Takes a new fork's page faults before it gets a job.
//
// A fork inherits no page tables for its code and must copy each page that it
// writes to. That is a quarter of what a small job costs.

#ifndef PASSLENS_PROCESS_PREFAULT_H
#define PASSLENS_PROCESS_PREFAULT_H

#include <cstddef>

namespace passlens {

/// Answers a Warm request. It has no effect before Linux 5.14.
void prefaultPages();

/// Puts a large module on huge pages, which makes passes about a tenth faster.
void prepareHeap(size_t SourceSize);

} // namespace passlens

#endif
