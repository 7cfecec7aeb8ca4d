#pragma once

#include "pirkit/ops/shape_analysis.h"

namespace pirkit {

/// `before` and `after` are analyses with the old and the new input sizes. Throws for the first
/// `reshape` that kept some axes apart before, and mixes them now. A -1 beside fixed sizes does
/// that: it absorbs any change of size, so one larger image becomes several.
void check_reshapes_keep_their_axes(const Program& program, const ShapeAnalysis& before,
                                    const ShapeAnalysis& after);

}  // namespace pirkit
