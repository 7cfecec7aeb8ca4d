#include "convert/onnx/vocabulary.h"

#include <algorithm>
#include <numeric>

#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

void check_part_count(std::int64_t count) {
  if (count > limits::kSplitParts)
    refuse("{} parts are past the limit of {}", count, limits::kSplitParts);
}

Ints sorted_axes(Ints axes, std::int64_t rank) {
  for (std::int64_t& axis : axes) {
    axis = normalize_axis(axis, rank);
  }
  std::ranges::sort(axes);
  axes.erase(std::ranges::unique(axes).begin(), axes.end());
  return axes;
}

/// The axes are an attribute before `operand_since`, and an operand from then on.
Term with_axes(std::string_view name, Term x, const Ints& axes, int operand_since,
               std::vector<Setting> attributes = {}) {
  Graph& g = x.graph();
  if (g.opset() >= operand_since) return g.op(name, {x, axes}, attributes);
  attributes.push_back({"axes", axes});
  return g.op(name, {x}, attributes);
}

/// Before opset 13, these work on all the axes from `axis` on.
Term softmax_like(std::string_view name, Term x, std::int64_t axis) {
  if (x.rank() == 0) return to_scalar(softmax_like(name, flatten(x), 0));
  if (x.graph().opset() >= 13) return apply(name, x, {{"axis", x.axis(axis)}});
  return swap_axes(apply(name, swap_axes(x, axis, -1), {{"axis", x.rank() - 1}}), axis, -1);
}

}  // namespace

Ints axes_between(std::int64_t first, std::int64_t end) {
  Ints axes(std::max<std::int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Term cast(Term x, DType dtype) {
  return x.dtype() == dtype ? x : apply("Cast", x, {{"to", dtype}});
}

// Sizes.

Term dim(Term x, std::int64_t axis) {
  if (x.has_rank() && x.size(axis) != kDynamic) return x.graph().constant(x.size(axis), DType::I64);
  return gather(shape_of(x), axis);
}

Term shape_of(Term x) {
  return apply("Shape", x);
}

Term shape_of(Term x, std::int64_t first, std::int64_t end) {
  return narrow(shape_of(x), 0, first, end);
}

Term numel(Term x) {
  return x.has_rank() && x.rank() == 1 ? dim(x, 0) : apply("Size", x);
}

// Changes of shape.

Term reshape(Term x, const IntList& sizes) {
  return x.graph().op("Reshape", {x, x.graph().ints(sizes)});
}

Term reshape_exactly(Term x, const IntList& sizes) {
  Graph& g = x.graph();
  if (g.opset() < 14) return reshape(x, sizes);
  return g.op("Reshape", {x, g.ints(sizes)}, {{"allowzero", 1}});
}

Term flatten(Term x) {
  if (x.has_rank() && x.rank() == 1) return x;
  return x.graph().op("Reshape", {x, Ints{-1}});
}

Term to_scalar(Term x) {
  if (!x.has_rank()) return reshape(x, {});
  if (std::ranges::any_of(x.dims(), [](std::int64_t size) { return size > 1; })) {
    fail_invalid("expected one element, found {}", shape_to_string(x.dims()));
  }
  return squeeze(x, axes_between(0, x.rank()));
}

Term squeeze(Term x, const Ints& axes) {
  if (axes.empty()) return x;
  return with_axes("Squeeze", x, x.has_rank() ? sorted_axes(axes, x.rank()) : axes, 13);
}

Term unsqueeze(Term x, const Ints& axes) {
  if (axes.empty()) return x;
  const Ints plain = x.has_rank() ? sorted_axes(axes, x.rank() + std::ssize(axes)) : axes;
  return with_axes("Unsqueeze", x, plain, 13);
}

Term along_axis(Term vector, std::int64_t axis, std::int64_t rank) {
  return unsqueeze(flatten(vector), axes_between(1, rank - normalize_axis(axis, rank)));
}

Term transpose(Term x, const Ints& permutation) {
  Ints plain = permutation;
  for (std::int64_t& axis : plain) {
    axis = normalize_axis(axis, std::ssize(plain));
  }
  return apply("Transpose", x, {{"perm", plain}});
}

Term swap_axes(Term x, std::int64_t a, std::int64_t b) {
  Ints permutation = axes_between(0, x.rank());
  std::swap(permutation[x.axis(a)], permutation[x.axis(b)]);
  return transpose(x, permutation);
}

Term move_axis(Term x, std::int64_t from, std::int64_t to) {
  Ints permutation = axes_between(0, x.rank());
  permutation.erase(permutation.begin() + x.axis(from));
  permutation.insert(permutation.begin() + x.axis(to), x.axis(from));
  return transpose(x, permutation);
}

Term expand(Term x, const IntList& sizes) {
  return x.graph().op("Expand", {x, x.graph().ints(sizes)});
}

Term tile(Term x, const IntList& repeats) {
  return x.graph().op("Tile", {x, x.graph().ints(repeats)});
}

// Joining and cutting.

Term concat(const Terms& parts, std::int64_t axis) {
  if (parts.empty()) fail_invalid("there is nothing to join");
  const Term first = parts.front();
  if (parts.size() == 1) return first;
  const std::vector<Input> inputs(parts.begin(), parts.end());
  return first.graph().op("Concat", inputs, {{"axis", first.has_rank() ? first.axis(axis) : axis}});
}

Term stack(const Terms& parts, std::int64_t axis) {
  Terms slices;
  for (const Term part : parts) {
    slices.push_back(unsqueeze(part, {axis}));
  }
  return concat(slices, axis);
}

Terms split(Term x, std::int64_t axis, const IntList& sizes) {
  Graph& g = x.graph();
  const Term list = g.ints(sizes);
  if (list.size(0) == kDynamic) refuse("the number of parts is not known before the model runs");
  check_part_count(list.size(0));
  const std::optional<Ints> known = list.ints();
  const bool is_foldable = known && (x.constant() || (x.rank() == 1 && is_integer(x.dtype())));
  if (!is_foldable && g.opset() >= 13) {
    return g.op_with_results(list.size(0), "Split", {x, list}, {{"axis", x.axis(axis)}});
  }
  if (!is_foldable && known) {
    return g.op_with_results(list.size(0), "Split", {x},
                             {{"axis", x.axis(axis)}, {"split", *known}});
  }
  Terms parts;
  Term start = g.constant(0, DType::I64);
  for (std::int64_t i = 0; i < list.size(0); ++i) {
    const Term end = start + gather(list, i);
    parts.push_back(narrow(x, axis, std::exchange(start, end), end));
  }
  return parts;
}

Terms split_evenly(Term x, std::int64_t axis, std::int64_t count) {
  const std::int64_t size = x.size(axis);
  check_part_count(count);
  if (count <= 0 || (size != kDynamic && size % count != 0)) {
    fail_invalid("{} cannot be split into {} equal parts", shape_to_string(x.dims()), count);
  }
  if (size != kDynamic) return split(x, axis, Ints(count, size / count));
  std::vector<Setting> attributes = {{"axis", x.axis(axis)}};
  if (x.graph().opset() >= 18) attributes.push_back({"num_outputs", count});
  return x.graph().op_with_results(count, "Split", {x}, attributes);
}

Term slice(Term x, const Ints& axes, const IntList& starts, const IntList& ends,
           const IntList& steps) {
  if (axes.empty()) return x;
  Graph& g = x.graph();
  Ints plain = axes;
  for (std::int64_t& axis : plain) {
    if (x.has_rank()) axis = x.axis(axis);
  }
  Term strides = steps.pieces().empty() ? Term() : g.ints(steps);
  if (strides.ints() == Ints(axes.size(), 1)) strides = {};
  return g.op("Slice", {x, g.ints(starts), g.ints(ends), plain, strides});
}

Term narrow(Term x, std::int64_t axis, const Input& start, const Input& end, const Input& step) {
  return slice(x, {axis}, {start}, {end}, {step});
}

Term gather(Term x, const Input& indices, std::int64_t axis) {
  return x.graph().op("Gather", {x, indices}, {{"axis", x.has_rank() ? x.axis(axis) : axis}});
}

Term pad(Term x, const IntList& before, const IntList& after, const Input& fill,
         std::string_view mode) {
  Graph& g = x.graph();
  const Term amounts = g.ints({g.ints(before), g.ints(after)});
  const Term value = to_scalar(g.constant(fill, x.dtype()));
  const bool is_default = mode != "constant" || value.real() == 0;
  return g.op("Pad", {x, amounts, is_default ? Term() : value}, {{"mode", mode}});
}

Term full_like(Term x, const Input& fill) {
  return x.graph().full(shape_of(x), fill, x.dtype());
}

// Arithmetic.

Term apply(std::string_view name, Term x, ListRef<Setting> attributes) {
  return x.graph().op(name, {x}, attributes);
}

Term abs(Term x) {
  return apply("Abs", x);
}

Term sqrt(Term x) {
  return apply("Sqrt", x);
}

Term exp(Term x) {
  return apply("Exp", x);
}

Term log(Term x) {
  return apply("Log", x);
}

Term floor(Term x) {
  return apply("Floor", x);
}

Term ceil(Term x) {
  return apply("Ceil", x);
}

Term pow(const Input& base, const Input& exponent) {
  Graph& g = graph_of({base, exponent});
  const DType dtype = (base.term() ? base : exponent).term()->dtype();
  return g.op("Pow", {g.constant(base, dtype), g.constant(exponent, dtype)});
}

Term floor_div(const Input& a, const Input& b) {
  const Term quotient = a / b;
  return is_float(quotient.dtype()) ? floor(quotient) : (a - a % b) / b;
}

Term ceil_div(const Input& a, const Input& b) {
  const Term divisor = graph_of({a, b}).constant(b, (a.term() ? a : b).term()->dtype());
  return (a + (divisor - 1)) / divisor;
}

Term minimum(const Input& a, const Input& b) {
  return graph_of({a, b}).op("Min", {a, b});
}

Term maximum(const Input& a, const Input& b) {
  return graph_of({a, b}).op("Max", {a, b});
}

Term clip(Term x, const Input& low, const Input& high) {
  Graph& g = x.graph();
  const auto bound = [&](const Input& given) {
    return given.exists() ? to_scalar(g.constant(given, x.dtype())) : Term();
  };
  if (!x.constant()) return g.op("Clip", {x, bound(low), bound(high)});
  if (low.exists()) x = maximum(x, bound(low));
  return high.exists() ? minimum(x, bound(high)) : x;
}

Term where(Term condition, const Input& a, const Input& b) {
  return condition.graph().op("Where", {cast(condition, DType::Bool), a, b});
}

Term matmul(Term a, Term b) {
  // ONNX Runtime fuses a Transpose into the product, and then gets one with a vector wrong.
  if (a.has_rank() && b.has_rank() && a.rank() != b.rank()) {
    if (b.rank() == 1) return squeeze(matmul(a, unsqueeze(b, {1})), {a.rank() - 1});
    if (a.rank() == 1) return squeeze(matmul(unsqueeze(a, {0}), b), {b.rank() - 2});
  }
  return a.graph().op("MatMul", {a, b});
}

Term softmax(Term x, std::int64_t axis) {
  return softmax_like("Softmax", x, axis);
}

Term log_softmax(Term x, std::int64_t axis) {
  return softmax_like("LogSoftmax", x, axis);
}

Term cumsum(Term x, std::int64_t axis, bool exclusive, bool reverse) {
  return x.graph().op("CumSum", {x, x.axis(axis)},
                      {{"exclusive", exclusive}, {"reverse", reverse}});
}

// Reductions.

Term reduce(std::string_view name, Term x, const Ints& axes, bool keep_dims) {
  if (axes.empty()) return x;
  const int operand_since = name == "ReduceSum" ? 13 : 18;
  return with_axes(name, x, sorted_axes(axes, x.rank()), operand_since, {{"keepdims", keep_dims}});
}

Term reduce_sum(Term x, const Ints& axes, bool keep_dims) {
  return reduce("ReduceSum", x, axes, keep_dims);
}

Term reduce_mean(Term x, const Ints& axes, bool keep_dims) {
  return reduce("ReduceMean", x, axes, keep_dims);
}

Term reduce_max(Term x, const Ints& axes, bool keep_dims) {
  return reduce("ReduceMax", x, axes, keep_dims);
}

Term reduce_min(Term x, const Ints& axes, bool keep_dims) {
  return reduce("ReduceMin", x, axes, keep_dims);
}

// Sequences.

Term append(Term sequence, Term element) {
  return sequence.graph().op("SequenceInsert", {sequence, element});
}

Term element_at(Term sequence, const Input& position) {
  Graph& g = sequence.graph();
  return g.op("SequenceAt", {sequence, to_scalar(g.constant(position, DType::I64))});
}

Term length_of(Term sequence) {
  return apply("SequenceLength", sequence);
}

}  // namespace pirkit::onnx
