// Takes page faults ahead of a job, and tunes the heap for large modules.

#include "process/Prefault.h"
#include "process/Channel.h"
#include <algorithm>
#include <climits>
#include <cstdint>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

static constexpr size_t HugePage = 2 << 20;
static constexpr size_t SmallestForHugePages = 512 << 10;
/// This is about twice the heap that `default<O2>` needs per byte of IR text.
static constexpr size_t HeapPerByte = 16;
static constexpr size_t MinHugeHeap = 64 << 20, MaxHugeHeap = 1 << 30;

#ifdef MADV_POPULATE_READ

/// Larger segments, as in a debug build of LLVM, take too long to prefault.
static constexpr uintptr_t LargestSegment = 256 << 20;
static constexpr uintptr_t HeapToCome = 2 << 20;

static void populate(uintptr_t Begin, uintptr_t End, bool Writing) {
  Begin -= Begin % getpagesize();
  if (End - Begin <= LargestSegment)
    madvise(reinterpret_cast<void *>(Begin), End - Begin,
            Writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

static int populateObject(dl_phdr_info *Object, size_t, void *) {
  uintptr_t Constant = 0;
  for (int I = 0; I < Object->dlpi_phnum; ++I)
    if (const auto &Segment = Object->dlpi_phdr[I];
        Segment.p_type == PT_GNU_RELRO)
      Constant = Object->dlpi_addr + Segment.p_vaddr + Segment.p_memsz;

  for (int I = 0; I < Object->dlpi_phnum; ++I) {
    const auto &Segment = Object->dlpi_phdr[I];
    uintptr_t Begin = Object->dlpi_addr + Segment.p_vaddr;
    uintptr_t End = Begin + Segment.p_memsz;
    if (Segment.p_type != PT_LOAD)
      continue;
    if (!(Segment.p_flags & PF_W))
      populate(Begin, End, /*Writing=*/false);
    else if (End > Constant)
      populate(Begin > Constant ? Begin : Constant, End, /*Writing=*/true);
  }
  return 0;
}

static void populateAll() {
  dl_iterate_phdr(populateObject, nullptr);
#ifdef __GLIBC__
  // The heap grows by this much at its next call, and keeps it.
  mallopt(M_TOP_PAD, HeapToCome);
  mallopt(M_MMAP_THRESHOLD, HeapToCome);
  void *volatile Growth = malloc(HeapToCome / 2);
  free(Growth);
  auto HeapEnd = reinterpret_cast<uintptr_t>(sbrk(0));
  populate(HeapEnd - mallinfo2().arena, HeapEnd, /*Writing=*/true);
#endif
}

#else
static void populateAll() {}
#endif

void passlens::prepareHeap(size_t SourceSize) {
#ifdef __GLIBC__
  if (SourceSize < SmallestForHugePages)
    return;
  // madvise affects only the existing heap, so the heap is grown first. That
  // takes address space but no memory.
  mallopt(M_MMAP_THRESHOLD, 2 * HugePage);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD,
          std::clamp(SourceSize * HeapPerByte, MinHugeHeap, MaxHugeHeap));
  auto Begin = reinterpret_cast<uintptr_t>(sbrk(0));
  void *volatile Growth = malloc(2 * HugePage - getpagesize());
  free(Growth);
  mallopt(M_TOP_PAD, HugePage);
  Begin -= Begin % getpagesize();
  madvise(reinterpret_cast<void *>(Begin),
          reinterpret_cast<uintptr_t>(sbrk(0)) - Begin, MADV_HUGEPAGE);
#endif
}

void passlens::prefaultPages() {
  populateAll();
  send("warm");
}
