// Where a list of sizes comes from. False means only that it cannot be shown.
#pragma once

#include "pirkit/rewrite/expr.h"

namespace pirkit {

/// Whether a size of `tensor` depends on data, as that of `nonzero` does. Only the nearest ops that
/// lead to it are searched.
bool is_sized_by_data(const Value* tensor);

/// Whether `x` is computed from literals, weights and the sizes of tensors alone.
bool depends_only_on_sizes(Expr x);

/// Whether `list` is computed from sizes, with no constant 0 or -1 among its entries. Arithmetic on
/// sizes is assumed to give sizes.
bool holds_only_sizes(Expr list);

}  // namespace pirkit
