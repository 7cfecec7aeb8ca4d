#pragma once

#include "decompose/families.h"

namespace pirkit {

/// For each element of a matrix, its column less its row: 0 on the diagonal, and positive above.
Expr diagonal_offsets(Expr rows, Expr columns);
/// The same for the last two axes of `x`.
Expr diagonal_offsets(Expr x);

}  // namespace pirkit
