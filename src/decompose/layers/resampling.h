#pragma once

#include "decompose/math/roundings.h"

namespace pirkit {

/// What a `grid_sample` in nearest mode gives if it rounds as `halves` says. The result is a
/// `grid_sample` on which all releases agree.
Expr sample_nearest(const OpView& op, Halves halves);

}  // namespace pirkit
