#pragma once

#include <cstdint>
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
  [[maybe_unused]] static void* volatile unaligned_start = nullptr;
  auto* block = static_cast<char*>(std::malloc(kHugePage + kPrepared));
  if (!block) return;
  const std::size_t gap = kHugePage - reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(block + gap, kPrepared, MADV_HUGEPAGE);
  // What lies before the first huge page stays allocated, so that it is never used.
  unaligned_start = std::realloc(block, gap);
}

}  // namespace pirkit::cli
