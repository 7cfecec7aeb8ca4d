#include "terminal.h"

#include <cstdio>

#include "support/file_descriptor.h"
#include "support/text.h"

namespace pirkit::cli {

void show(std::string_view text) {
  const std::string safe = printable_lines(text);
  const bool written = std::fwrite(safe.data(), 1, safe.size(), stdout) == safe.size();
  if (!written || std::fflush(stdout) != 0) fail_system({}, "write to standard output");
}

void tell(std::string_view kind, std::string_view message) {
  std::fputs(printable_lines(strformat("pirkit: {}: {}\n", kind, message)).c_str(), stderr);
}

}  // namespace pirkit::cli
