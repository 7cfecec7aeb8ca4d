#pragma once

#include "decompose/families.h"

namespace pirkit {

Expr running_product(Expr x, std::int64_t axis);
Expr running_max(Expr x, std::int64_t axis);

/// Paddle's sums give a tensor of one element back as it is, even if they are exclusive.
Expr unless_single(const OpView& op, Expr x, Expr sums);

/// `x` made longer along `axis`, with `first` at the front.
Expr prepend(Expr x, std::int64_t axis, const Input& first);

}  // namespace pirkit
