#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::versions {

/// Adds the copies without which the predictor overwrites a value that is still needed, or hands
/// oneDNN a value that it cannot take.
void guard_memory(Program& program);

}  // namespace pirkit::versions
