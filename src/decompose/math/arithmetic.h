#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The `min` or the `max` of a `clip`. `Expr()` if the bound lies outside the range of the integer
/// dtype, which is how Paddle omits a bound.
Expr clip_bound(const OpView& op, std::string_view name);

/// Whether two tensors of one rank have one shape, and `equal` holds for each pair of elements.
Expr have_equal_elements(Expr x, Expr y, FunctionRef<Expr(Expr, Expr)> equal);

}  // namespace pirkit
