#pragma once

#include <optional>

#include "pirkit/rewrite/functions.h"

namespace pirkit::versions {

/// `size` times `scale` as an f64, truncated, in int32 arithmetic, which runtimes without f64 have
/// too. Nothing unless the scale stands for a simple fraction, as 1.7 does.
std::optional<Expr> scaled_size(Expr size, double scale);

/// The truncated products, as i32, for f64 scales that were f32s. A runtime that computes f64 as
/// f32 gets them right too, up to results of 2^16.
Expr sizes_scaled_exactly(Expr sizes, Expr scales);

}  // namespace pirkit::versions
