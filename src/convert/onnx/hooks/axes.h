#pragma once

// Working with axes: what the hooks for tensor ops have in common.

#include "convert/onnx/hooks.h"
#include "pirkit/support/limits.h"

namespace pirkit::onnx {

/// `axes` counted from the front, in order, each once. A tensor of rank 0 has none.
Ints sorted_axes(Term x, const Ints& axes);
/// The same, where no axes mean all of them.
Ints axes_or_all(Term x, const Ints& axes);
/// The axes of `x` that are not among `axes`, which are counted from the front.
Ints other_axes(Term x, const Ints& axes);
/// The product of the sizes of `axes`, of rank 0.
Term size_of_axes(Term x, const Ints& axes);
/// How many tensors the op's first result, a vector, holds.
std::int64_t result_count(const SourceOp& op);

/// 0, 1, ... up to the size of `axis`.
Term positions(Term x, std::int64_t axis);
/// `x` with axes of size 1 added or dropped at the front.
Term with_rank(Term x, std::int64_t rank);
/// `x` with rank 0 raised to 1, for ops that treat the two alike.
Term at_least_1d(Term x);
/// Joins the axes from `first` up to `end` into one.
Term merge_axes(Term x, std::int64_t first, std::int64_t end);
/// Moves `axes`, which are counted from the front, to the back and joins them into one.
Term merge_at_back(Term x, const Ints& axes);
/// Each of `tensors`, expanded to the shape that all broadcast to.
Terms broadcast_together(Terms tensors);
/// `x` with only its rank known, for sizes that a loop changes or that depend on values.
Term assume_rank(Term x, std::int64_t rank);

/// A tensor with an axis that may be known only at run time. ONNX wants axes as attributes, so such
/// a tensor is viewed as [before, axis, after].
class AxisView {
 public:
  AxisView(Term x, Term axis);

  Term tensor() const { return tensor_; }
  std::int64_t axis() const { return axis_; }

  /// Undoes the view on `y`, which has `count` axes in the place of `axis`.
  Term restore(Term y, std::int64_t count = 1) const;

 private:
  Term tensor_;
  std::int64_t axis_ = 1;
  std::int64_t rank_;
  Term sizes_before_;  // Neither exists if the axis is a constant.
  Term sizes_after_;
};

}  // namespace pirkit::onnx
