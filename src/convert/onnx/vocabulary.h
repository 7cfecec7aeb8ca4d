#pragma once

// The words that hooks are written in. Each works at every opset, takes negative axes, and builds
// nothing where it would do nothing. Any other ONNX op is one `Graph::op` away.

#include <limits>
#include <string_view>

#include "convert/onnx/graph.h"

namespace pirkit::onnx {

/// As the end of a slice, "to the end"; and for a negative step, "to the start".
inline constexpr std::int64_t kEnd = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t kBeforeStart = std::numeric_limits<std::int64_t>::min();

/// first, first + 1, ..., end - 1
Ints axes_between(std::int64_t first, std::int64_t end);

Term cast(Term x, DType dtype);

// Sizes: int64, and constant as far as they are static.
Term dim(Term x, std::int64_t axis);  ///< Of rank 0.
Term shape_of(Term x);
Term shape_of(Term x, std::int64_t first, std::int64_t end = kEnd);  ///< As Python slices it.
Term numel(Term x);                                                  ///< Of rank 0.

// Changes of shape.
/// As in ONNX and Paddle, -1 is inferred and 0 keeps the size of `x` at that position.
Term reshape(Term x, const IntList& sizes);
/// For sizes without a -1 that may be 0 at run time, and then mean 0. Before opset 14, `reshape`.
Term reshape_exactly(Term x, const IntList& sizes);
Term flatten(Term x);                    ///< To rank 1.
Term to_scalar(Term x);                  ///< One element, to rank 0.
Term squeeze(Term x, const Ints& axes);  ///< No axes, no change.
Term unsqueeze(Term x, const Ints& axes);
/// A vector, shaped to broadcast along `axis` of a tensor of rank `rank`.
Term along_axis(Term vector, std::int64_t axis, std::int64_t rank);
Term transpose(Term x, const Ints& permutation);
Term swap_axes(Term x, std::int64_t a, std::int64_t b);
Term move_axis(Term x, std::int64_t from, std::int64_t to);
Term expand(Term x, const IntList& sizes);  ///< Broadcasts both ways, as ONNX does.
Term tile(Term x, const IntList& repeats);

// Joining and cutting.
Term concat(const Terms& parts, std::int64_t axis);
Term stack(const Terms& parts, std::int64_t axis);
Terms split(Term x, std::int64_t axis, const IntList& sizes);
Terms split_evenly(Term x, std::int64_t axis, std::int64_t count);
/// Bounds are as in Python.
Term slice(Term x, const Ints& axes, const IntList& starts, const IntList& ends,
           const IntList& steps = {});
/// `slice` on one axis.
Term narrow(Term x, std::int64_t axis, const Input& start, const Input& end, const Input& step = 1);
/// An index of rank 0, such as a number, drops the axis.
Term gather(Term x, const Input& indices, std::int64_t axis = 0);
/// `before` and `after` have an entry for each axis.
Term pad(Term x, const IntList& before, const IntList& after, const Input& fill = 0,
         std::string_view mode = "constant");
Term full_like(Term x, const Input& fill);

// Arithmetic.
/// A node of one operand: `apply("Sigmoid", x)`.
Term apply(std::string_view name, Term x, ListRef<Setting> attributes = {});
Term abs(Term x);
Term sqrt(Term x);
Term exp(Term x);
Term log(Term x);
Term floor(Term x);  ///< These two leave integers alone.
Term ceil(Term x);
Term pow(const Input& base, const Input& exponent);
Term floor_div(const Input& a, const Input& b);
Term ceil_div(const Input& a, const Input& b);  ///< Of integers, `a` >= 0 and `b` > 0.
Term minimum(const Input& a, const Input& b);
Term maximum(const Input& a, const Input& b);
Term clip(Term x, const Input& low,
          const Input& high);  ///< A bound has one element, or is `Term()`.
Term where(Term condition, const Input& a, const Input& b);
Term matmul(Term a, Term b);
Term softmax(Term x, std::int64_t axis);
Term log_softmax(Term x, std::int64_t axis);
Term cumsum(Term x, std::int64_t axis, bool exclusive = false, bool reverse = false);

// Reductions. No axes, no change.
/// `name` is an ONNX op, such as "ReduceProd".
Term reduce(std::string_view name, Term x, const Ints& axes, bool keep_dims = false);
Term reduce_sum(Term x, const Ints& axes, bool keep_dims = false);
Term reduce_mean(Term x, const Ints& axes, bool keep_dims = false);
Term reduce_max(Term x, const Ints& axes, bool keep_dims = false);
Term reduce_min(Term x, const Ints& axes, bool keep_dims = false);

// Sequences. See also `Graph::empty_sequence`.
Term append(Term sequence, Term element);
Term element_at(Term sequence, const Input& position);  ///< Of unknown rank.
Term length_of(Term sequence);

}  // namespace pirkit::onnx
