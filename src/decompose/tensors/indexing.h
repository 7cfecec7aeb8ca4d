#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The positions at which `mask` holds, as if it were flat.
Expr positions_of(Expr mask);

/// Indices that Paddle takes as a column, [n, 1], as a vector. Any others are left alone.
Expr without_unit_column(Expr indices);

}  // namespace pirkit
