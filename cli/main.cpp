#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

#include "command_line.h"

namespace {

/// Puts the start of the heap on huge pages. Page faults would take a fifth of a short conversion.
void prepare_heap() {
  constexpr int kHugePage = 2 << 20;
  constexpr int kPrepared = 8 * kHugePage;
  mallopt(M_MMAP_THRESHOLD, 2 * kPrepared);
  mallopt(M_TRIM_THRESHOLD, 4 * kPrepared);
  void* block = std::aligned_alloc(kHugePage, kPrepared);
  if (block) madvise(block, kPrepared, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace

int main(int count, char** arguments) {
  prepare_heap();
  return pirkit::cli::run_command_line({arguments, arguments + count});
}
