// The one file that holds fmt's code, so that nothing links to a shared fmt.
#define FMT_HEADER_ONLY
#include "support/format.h"

#include <fmt/format.h>

namespace pirkit::detail {

std::string format_erased(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

void fail_erased(ErrorKind kind, fmt::string_view pattern, fmt::format_args args) {
  throw Error(kind, fmt::vformat(pattern, args));
}

}  // namespace pirkit::detail
