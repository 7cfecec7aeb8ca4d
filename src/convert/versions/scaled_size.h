#pragma once

#include <optional>

#include "passes/decompose/expression.h"

namespace pirkit::versions {

/// `size` times `scale` as an f64, truncated, in int32 arithmetic, which runtimes without f64 have
/// too. Nothing unless the scale stands for a simple fraction, as 1.7 does.
std::optional<Expr> scaled_size(Expr size, double scale);

}  // namespace pirkit::versions
