#pragma once

#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

namespace pirkit::cli {

/// Puts the start of the heap on huge pages. Page faults would take a fifth of a short conversion.
inline void prepare_heap() {
  constexpr int kHugePage = 2 << 20;
  constexpr int kPrepared = 8 * kHugePage;
  mallopt(M_MMAP_THRESHOLD, 2 * kPrepared);
  mallopt(M_TRIM_THRESHOLD, 4 * kPrepared);
  void* block = std::aligned_alloc(kHugePage, kPrepared);
  if (block) madvise(block, kPrepared, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace pirkit::cli
