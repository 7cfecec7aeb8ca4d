// The driver, for a conversion of several steps that lists its obstacles at the end.
#pragma once

#include "ops/obstacles.h"
#include "pirkit/rewrite/legalize.h"

namespace pirkit {

/// Runs a `Legalizer` with `rules`, and notes the ops that are in the way.
void legalize(Program& program, const ConversionRules& rules, Obstacles& obstacles);

/// Applies `rewrite` to each op that the program has now, and not to those that come of it. What
/// takes the place of a value gets its declared type.
void rewrite_once(Program& program, const Rewrite& rewrite, Obstacles& obstacles,
                  const Capabilities& capabilities = {});

}  // namespace pirkit
