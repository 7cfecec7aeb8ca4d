#pragma once

// Paddle 3's program files. Ops pass through as they stand; import/pir gives them the form
// of one release or another.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/support/sink.h"

namespace pirkit::pir_json {

struct Decoded {
  std::unique_ptr<Program> program;
  /// The defects of Paddle's writer that were met and worked around.
  std::vector<std::string> notes;
};

/// An error's place is the path into the document.
Decoded read(Context& context, std::string_view bytes);

/// The file gets the version in the program's header. Returns the features in it that Paddle writes
/// in the same way, but cannot load again.
std::vector<std::string> write(const Program& program, Sink& sink, bool readable);

}  // namespace pirkit::pir_json
