#pragma once

#include "convert/legacy/lower/lower.h"
#include "ops/obstacles.h"

namespace pirkit::legacy {

/// Rewrites a functional program until each of its ops is one legacy op that `runtime` computes as
/// Paddle 3 does. Notes the ops for which that cannot be done.
void legalize(Program& program, Runtime runtime, Obstacles& obstacles);

}  // namespace pirkit::legacy
