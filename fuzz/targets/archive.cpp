// Tar, gzip and zip files. No member may lead out of the archive.

#include "formats/archive/archive.h"

#include <cstdlib>
#include <functional>

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pirkit;
  const std::string_view bytes = fuzz::as_text(data, size);
  if (!is_archive(bytes)) return -1;
  fuzz::succeeds([&] {
    for (const auto& [path, member] : read_archive(hold_bytes(std::string(bytes)))) {
      if (path.is_absolute() || *path.begin() == "..") std::abort();
      // The sanitizer sees a member that reaches past its buffer only when it is read.
      std::hash<std::string_view>()(member->text());
    }
  });
  return 0;
}
