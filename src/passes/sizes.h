// Where a list of sizes comes from. False means only that it cannot be shown.
#pragma once

#include "pirkit/rewrite/expr.h"

namespace pirkit {

/// Whether `x` is computed from constants and the sizes of tensors alone.
bool depends_only_on_sizes(Expr x);

/// Whether, besides, it holds no 0 that copies a size and no -1.
bool holds_only_sizes(Expr list);

}  // namespace pirkit
