// Paddle's rules for reading and writing slices. Paddle 3 takes their bounds as Python does.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The bounds that an op gives for one axis. Each has rank 0.
struct SliceBounds {
  std::int64_t axis;
  Expr start;
  Expr end;
  Expr step;
};

/// In 32 bits, a bound this large means the same as any larger one, and sums of it still fit.
inline constexpr std::int64_t kFarBound = 1 << 30;

/// A bound in the index dtype, cut down to where sums of it do not overflow.
Expr limited_bound(Expr bound);

/// Of a `slice`, a `strided_slice` or a `set_value`.
std::vector<SliceBounds> bounds_of(const OpView& op);
/// The same without `limited_bound`, for a target that computes nothing with them.
std::vector<SliceBounds> unlimited_bounds_of(const OpView& op);

/// The places that bounds select: `first`, and on by `stride` in `direction` for less than `span`.
struct Selection {
  Selection(Expr x, const SliceBounds& bounds);

  Expr count() const { return floor_div(span + stride - 1, stride); }

  Expr direction;  ///< 1 or -1.
  Expr stride;
  Expr first;
  Expr span;
};

/// The values of a `set_value` with the axes of its target: without those that a `None` in the
/// index adds, and with those that a number drops.
Expr aligned_values(const OpView& op);

}  // namespace pirkit
