#include "terminal.h"

#include <tuple>

#include "support/format.h"
#include "support/os/files.h"
#include "support/os/process.h"
#include "support/text.h"

namespace pirkit::cli {

void show(std::string_view text) {
  if (const std::error_code error = os::write(os::Stream::Output, printable_lines(text))) {
    os::fail_system({}, "write to standard output", error);
  }
}

void remark(std::string_view text) {
  std::ignore = os::write(os::Stream::Errors, printable_lines(text));
}

void tell(std::string_view kind, std::string_view message) {
  remark(strformat("pirkit: {}: {}\n", kind, message));
}

}  // namespace pirkit::cli
