#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Which end of a run of equal elements a search finds.
enum class Side : std::uint8_t { Left, Right };

/// Where each of `values` belongs along the last axis of `sorted`, which is a vector or has the
/// same leading axes as `values`.
Expr search_sorted(Expr sorted, Expr values, Side side);

struct Ranked {
  Expr values;
  Expr indices;
};

/// The `count` largest or smallest along `axis`, in order.
Ranked top_k(Expr x, const Input& count, std::int64_t axis, bool largest);

/// The same, where equal elements must keep their order.
Ranked stable_top_k(Expr x, const Input& count, std::int64_t axis, bool largest);

/// The place value of the highest digit, in `base`, of an index into an axis of this size.
std::int64_t leading_unit(std::int64_t size, std::int64_t base);

}  // namespace pirkit
