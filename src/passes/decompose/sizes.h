#pragma once

// Small pieces about axes, sizes and dtypes that many decompositions are made of.

#include "pirkit/ops/op_builder.h"

namespace pirkit {

/// `first`, `first + 1`, ... up to and without `end`.
Ints axes_between(std::int64_t first, std::int64_t end);

/// The axes that a reduction's attribute names, from the front and ascending. None means all.
Ints reduced_axes(const Ints& axes, std::int64_t rank);

/// `x` itself if it has that dtype.
Value* cast_to(OpBuilder& b, Value* x, DType dtype);

/// `x` as f32 if it is a narrower float, as Paddle's kernels take it before they add it up.
Value* widened_for_sums(OpBuilder& b, Value* x);

/// The slice of `x` at `index` on `axis`, which stays with size 1.
Value* element_along(OpBuilder& b, Value* x, std::int64_t axis, std::int64_t index);

/// The product of the sizes of `axes`, as an i64[1].
Value* size_of_axes(OpBuilder& b, Value* x, const Ints& axes);

}  // namespace pirkit
