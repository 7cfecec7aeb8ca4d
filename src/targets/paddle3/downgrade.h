#pragma once

#include "pirkit/ir/program.h"

namespace pirkit {

/// Gives a verified program the form and the header of `target`; by default, of its own version.
/// Throws one error that lists every op in the way. Returns notes for the user. See
/// `SaveOptions::workarounds`.
std::vector<std::string> downgrade(Program& program, std::optional<int> target, bool workarounds);

}  // namespace pirkit
