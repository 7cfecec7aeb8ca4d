#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::predictor {

/// Adds the copies without which the predictor overwrites a value that is still needed, or hands
/// oneDNN a value that it cannot take.
void guard_memory(Program& program);

/// The part of that which Paddle 2.6 needs too: copies that keep ops from being fused wrongly, and
/// from misreading each other's layouts.
void guard_fusions(Program& program);

}  // namespace pirkit::predictor
