#pragma once

#include "pirkit/ops/shape_analysis.h"

namespace pirkit {

/// Throws for the first `reshape` that mixes axes under the input sizes of `after` which it kept
/// apart under those of `before`. A -1 beside fixed sizes does that: it takes up any change, so one
/// larger image becomes several.
void check_reshapes_keep_their_axes(const Program& program, const ShapeAnalysis& before,
                                    const ShapeAnalysis& after);

}  // namespace pirkit
