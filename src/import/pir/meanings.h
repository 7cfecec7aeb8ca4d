// Ops that kept their name from one release to the next, and not their meaning.
#pragma once

#include "ops/obstacles.h"

namespace pirkit {

/// Rewrites the ops whose results change on the way from the program's version to the one that
/// `version_for` gives for each.
void bridge_divergences(Program& program, FunctionRef<int(const Operation&)> version_for,
                        Obstacles& obstacles);

/// Rewrites the ops that have their form in `version`, but another meaning.
void emulate_special_cases(Program& program, int version, Obstacles& obstacles);

}  // namespace pirkit
