#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::versions {

/// Adds the copies without which the predictor overwrites a value that is still needed, or takes a
/// value for one of oneDNN's that is not.
void guard_memory(Program& program);

}  // namespace pirkit::versions
