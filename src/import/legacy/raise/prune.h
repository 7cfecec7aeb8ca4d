#pragma once

#include <span>

#include "pirkit/ir/program.h"

namespace pirkit::legacy {

/// Each `if` and `while` is first built with a result for every variable that it writes. This takes
/// out the results and loop values that nothing needs, and those of the `provisional` ops that only
/// they used.
void prune(Program& program, std::span<Operation* const> provisional);

}  // namespace pirkit::legacy
