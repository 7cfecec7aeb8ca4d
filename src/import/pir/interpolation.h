#pragma once

#include "import/pir/history.h"

namespace pirkit::versions {

/// Rewrites an interpolation, or its gradient, so that it computes on the other side of Paddle 3.3
/// what it does on the side of `origin`.
Exprs bridge_interpolation(const OpView& op, Side origin);

/// One part of that: gives the op its result's sizes, where the two sides would derive other ones
/// from its scale.
void spell_out_interpolated_sizes(const OpView& op, Side origin);

}  // namespace pirkit::versions
