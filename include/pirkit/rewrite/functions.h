// The common ops, as functions for formulas. Each takes negative axes, and builds no op if that
// would change nothing. Use `apply` for any other op.
#pragma once

#include <limits>

#include "pirkit/rewrite/expr_builder.h"

namespace pirkit {

/// As the end of a slice, "to the end".
inline constexpr std::int64_t kEnd = std::numeric_limits<std::int32_t>::max();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The op of this name: `apply("sigmoid", x)`, `apply("atan2", {y, x})`.
Expr apply(std::string_view name, Expr x, ListRef<Setting> settings = {});
Expr apply(std::string_view name, ListRef<Input> inputs, ListRef<Setting> settings = {});

Expr cast(Expr x, DType dtype);
Expr to_index(Expr x);

// Sizes have the index dtype, and are constants as far as they are static.

Expr dim(Expr x, std::int64_t axis);  ///< Of rank 0.
/// The sizes from axis `first` up to `end`, as Python slices them: each of rank 0, or as a vector.
Exprs sizes_of(Expr x, std::int64_t first = 0, std::int64_t end = kEnd);
Expr shape_of(Expr x, std::int64_t first = 0, std::int64_t end = kEnd);
Expr size_of_axes(Expr x, const Ints& axes);  ///< Their product, of rank 0.
Expr numel(Expr x);
/// The elements of a short vector of a known length, each of rank 0.
Exprs elements_of(Expr vector);
/// 0, 1, ... up to the size of `axis`.
Expr positions(Expr x, std::int64_t axis);
/// Indices into an axis of this size, with the negative ones counted from its end.
Expr from_the_front(Expr index, const Input& size);
/// Whether `index` is a result of `from_the_front`, and so is not negative.
bool is_counted_from_the_front(Expr index);

// Axes.

/// `axes` counted from the front, in order, each once. A tensor of rank 0 has none.
Ints sorted_axes(Expr x, const Ints& axes);
/// The same, where no axes mean all of them.
Ints axes_or_all(Expr x, const Ints& axes);
/// The axes of `x` that are not among `axes`, which are counted from the front.
Ints other_axes(Expr x, const Ints& axes);

// Changes of shape.

/// As in Paddle, -1 is inferred, and a literal 0 keeps the size of `x` at that position.
Expr reshape(Expr x, const IntList& sizes);
Expr flatten(Expr x);    ///< To rank 1.
Expr to_scalar(Expr x);  ///< One element, to rank 0.
Expr squeeze(Expr x, const Ints& axes);
Expr unsqueeze(Expr x, const Ints& axes);  ///< The axes are those of the result.
/// `x` with axes of size 1 added or dropped at the front.
Expr with_rank(Expr x, std::int64_t rank);
Expr at_least_1d(Expr x);
/// A vector, shaped to broadcast along `axis` of a tensor of rank `rank`.
Expr along_axis(Expr vector, std::int64_t axis, std::int64_t rank);
/// Joins the axes from `first` up to `end` into one.
Expr merge_axes(Expr x, std::int64_t first, std::int64_t end);
Expr transpose(Expr x, const Ints& permutation);
Expr swap_axes(Expr x, std::int64_t a, std::int64_t b);
Expr move_axis(Expr x, std::int64_t from, std::int64_t to);

// Broadcasting.

/// `x` repeated to exactly these sizes, or to its own where one is -1.
Expr expand(Expr x, const IntList& sizes);
/// `x` with the shape that its own and `sizes` broadcast to.
Expr broadcast(Expr x, const IntList& sizes);
Exprs broadcast_together(Exprs tensors);
/// Whether the two have one shape in every run. False means only that it cannot be shown.
bool have_one_shape(Expr a, Expr b);
Expr full_like(Expr x, const Input& fill);

// Joining and cutting.

Expr concat(const Exprs& parts, std::int64_t axis);
Expr stack(const Exprs& parts, std::int64_t axis);
Exprs split(Expr x, std::int64_t axis, const IntList& sizes);
Exprs split_evenly(Expr x, std::int64_t axis, std::int64_t count);
/// Bounds are as in Python.
Expr slice(Expr x, const Ints& axes, const IntList& starts, const IntList& ends);
/// The same on one axis, with a step that is above 0.
Expr narrow(Expr x, std::int64_t axis, const Input& start, const Input& end, const Input& step = 1);
Expr flip(Expr x, const Ints& axes);
/// The axes of `indices` take the place of `axis`, so a number drops it. Indices may be negative.
Expr gather(Expr x, const Input& indices, std::int64_t axis = 0);
/// An element of `x` for each of `indices`, which have its rank.
Expr take_along(Expr x, Expr indices, std::int64_t axis);
/// `before` and `after` have an entry for each axis.
Expr pad(Expr x, const IntList& before, const IntList& after, const Input& fill = 0);

/// The tensor array with one more element. `array` must not be read afterwards.
Expr append(Expr array, Expr element);

// Arithmetic.

Expr abs(Expr x);
Expr sqrt(Expr x);
Expr exp(Expr x);
Expr log(Expr x);
Expr floor(Expr x);  ///< These two leave integers alone.
Expr ceil(Expr x);
Expr is_nan(Expr x);
Expr pow(const Input& base, const Input& exponent);
Expr floor_div(const Input& a, const Input& b);
Expr ceil_div(const Input& a, const Input& b);  ///< Of integers, `a` >= 0 and `b` > 0.
Expr minimum(const Input& a, const Input& b);
Expr maximum(const Input& a, const Input& b);
Expr clip(Expr x, const Input& low, const Input& high);
Expr where(Expr condition, const Input& a, const Input& b);  ///< All three broadcast.
Expr matmul(Expr a, Expr b);
Expr softmax(Expr x, std::int64_t axis);
Expr cumsum(Expr x, std::int64_t axis);

// Reductions keep the dtype. Without axes they change nothing.

/// `name` is an op such as "prod" or "any".
Expr reduce(std::string_view name, Expr x, const Ints& axes, bool keep_dims = false);
Expr reduce_sum(Expr x, const Ints& axes, bool keep_dims = false);
Expr reduce_mean(Expr x, const Ints& axes, bool keep_dims = false);
Expr reduce_max(Expr x, const Ints& axes, bool keep_dims = false);
Expr reduce_min(Expr x, const Ints& axes, bool keep_dims = false);
/// The place of the first largest element.
Expr argmax(Expr x, std::int64_t axis, bool keep_dims = false);

}  // namespace pirkit
