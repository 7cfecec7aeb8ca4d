#pragma once

#include <cstdint>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

namespace pirkit::cli {

/// Puts the heap on huge pages, since page faults would take a fifth of a conversion. This reserves
/// addresses only: memory is taken as it is used.
inline void prepare_heap() {
  constexpr int kHugePage = 2 << 20;
  constexpr int kPrepared = 256 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 2 * kPrepared);
  auto* block = static_cast<char*>(std::malloc(kHugePage + kPrepared));
  if (!block) return;
  const std::size_t gap = kHugePage - reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(block + gap, kPrepared, MADV_HUGEPAGE);
  // What lies before the first huge page stays allocated, so that it is never used.
  [[maybe_unused]] static void* volatile unused_start = std::realloc(block, gap);
}

}  // namespace pirkit::cli
