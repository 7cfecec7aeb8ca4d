// Ops that only the newer Paddle releases have.

#include <algorithm>
#include <array>
#include <limits>

#include "passes/decompose/decompose.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit {
namespace {

using Values = std::vector<Value*>;

Value* filled_like(OpBuilder& b, Value* x, const Literal& fill) {
  return b.value("full_like", {x}, {{"value", fill}, {"dtype", x->dtype()}});
}

Value* reshaped(OpBuilder& b, Value* x, const Ints& dims) {
  return b.value("reshape", {x}, {{"shape", dims}});
}

// Layers.

Values linear_as_matmul(OpBuilder& b, Operation& op) {
  Value* product = b.value("matmul", {operand(op, "input"), operand(op, "weight")},
                           {{"transpose_y", op.attr("transpose_weight")}});
  return {b.value("add", {product, operand(op, "bias")})};
}

Values convolution_then_bias(OpBuilder& b, Operation& op) {
  std::vector<Setting> settings;
  for (const std::string_view name :
       {"strides", "paddings", "padding_algorithm", "groups", "dilations", "data_format"}) {
    settings.push_back({name, op.attr(name)});
  }
  const bool is_planar = op.is("pd_op.depthwise_conv2d_bias");
  Value* y = b.value(is_planar ? "depthwise_conv2d" : "conv3d", op.operands().first(2), settings);
  Value* bias = operand(op, "bias");
  if (!bias) return {y};
  if (!op.attr("data_format").as_string().ends_with('C')) {
    bias = reshaped(b, bias, is_planar ? Ints{-1, 1, 1} : Ints{-1, 1, 1, 1});
  }
  return {b.value("add", {y, bias})};
}

// Elementwise ops.

/// Whether broadcasting against `other` can give `x` another shape.
bool may_grow(const Value& x, const Value& other) {
  if (other.rank() > x.rank()) return true;
  const auto keeps = [](std::int64_t other_size, std::int64_t size) {
    return other_size == 1 || size > 1;
  };
  return !std::equal(other.dims().rbegin(), other.dims().rend(), x.dims().rbegin(), keeps);
}

/// `where` does not broadcast, so its three operands get one shape first.
Values masked_fill_as_where(OpBuilder& b, Operation& op) {
  Value* x = operand(op, "x");
  Value* mask = cast_to(b, operand(op, "mask"), DType::Bool);
  Value* fill = cast_to(b, operand(op, "value"), x->dtype());

  const bool x_may_grow = may_grow(*x, *mask);
  if (mask->dims() != x->dims() || !is_static(x->dims())) {
    Value* nowhere = b.value("full_like", {x}, {{"value", 0}, {"dtype", DType::Bool}});
    mask = b.value("logical_or", {mask, nowhere});
  }
  const auto expanded = [&](Value* value) {
    const Type type = b.context().tensor_type(value->dtype(), mask->dims());
    return b.op("expand", {value, b.value("shape64", {mask})}, {}, {type}).result();
  };
  if (x_may_grow) x = expanded(x);
  // A single value may have more axes than the result.
  if (element_count(fill->dims()) == 1 && fill->rank() > mask->rank()) fill = reshaped(b, fill, {});
  return {b.value("where", {mask, expanded(fill), x})};
}

Values divide_then_trunc(OpBuilder& b, Operation& op) {
  Value* quotient =
      b.value("divide", {widened_for_sums(b, op.operand(0)), widened_for_sums(b, op.operand(1))});
  // Paddle's division of integers truncates as it is.
  if (is_float(quotient->dtype())) quotient = b.value("trunc", {quotient});
  return {cast_to(b, quotient, op.result()->dtype())};
}

Values rint_as_round(OpBuilder& b, Operation& op) {
  return {b.value(is_integer(op.operand(0)->dtype()) ? "assign" : "round", {op.operand(0)})};
}

// Reductions.

Values sum_without_nan(OpBuilder& b, Operation& op) {
  Value* x = op.operand(0);
  if (is_complex(x->dtype())) refuse("it sums complex numbers");
  if (is_float(x->dtype())) x = b.value("where", {b.value("isnan", {x}), filled_like(b, x, 0), x});
  return {b.value(
      "sum", {x},
      {{"axis", op.attr("axis")}, {"dtype", op.attr("dtype")}, {"keepdim", op.attr("keepdim")}})};
}

/// Paddle goes by `correction` alone, whatever `unbiased` says.
Value* wide_variance(OpBuilder& b, const Operation& op) {
  Value* x = widened_for_sums(b, op.operand(0));
  const DType dtype = x->dtype();
  if (!is_float(dtype)) refuse("it takes the variance of {}", long_name(dtype));
  const Ints axes = reduced_axes(op.attr("axis").as_ints(), x->rank());
  Value* mean = b.value("mean", {x}, {{"axis", axes}, {"keepdim", true}});
  Value* deviation = b.value("subtract", {x, mean});
  Value* squares = b.value("sum", {b.value("multiply", {deviation, deviation})},
                           {{"axis", axes}, {"keepdim", op.attr("keepdim")}});

  const double correction = op.attr("correction").as_double();
  Value* count = reshaped(b, cast_to(b, size_of_axes(b, x, axes), dtype), {});
  Value* divisor = b.value("subtract", {count, b.scalar(dtype, correction)});
  Value* quotient = b.value("divide", {squares, divisor});
  if (correction <= 1) return quotient;
  // Where the correction is more than the count, Paddle gives 0.
  Value* is_defined = b.value("greater_equal", {divisor, b.scalar(dtype, 0)});
  return b.value("multiply", {quotient, cast_to(b, is_defined, dtype)});
}

Values variance(OpBuilder& b, Operation& op) {
  return {cast_to(b, wide_variance(b, op), op.operand(0)->dtype())};
}

Values standard_deviation(OpBuilder& b, Operation& op) {
  return {cast_to(b, b.value("sqrt", {wide_variance(b, op)}), op.operand(0)->dtype())};
}

Values extreme_with_index(OpBuilder& b, Operation& op) {
  const bool is_max = op.is("pd_op.max_with_index");
  const bool is_flat = op.attr("flatten").as_bool();
  const Attribute keepdim = op.attr("keepdim");
  const std::int64_t axis = op.attr("dim").as_int();
  return {b.value(is_max ? "max" : "min", op.operands(),
                  {{"axis", is_flat ? Ints{} : Ints{axis}}, {"keepdim", keepdim}}),
          b.value(is_max ? "argmax" : "argmin", op.operands(),
                  {{"axis", axis}, {"keepdims", keepdim}, {"flatten", is_flat}})};
}

/// `x` with `axes` merged into one, which comes last.
Value* as_rows(OpBuilder& b, Value* x, const Ints& axes) {
  if (x->rank() == 0) return reshaped(b, x, {1});
  Ints order = axes_between(0, x->rank());
  std::ranges::stable_partition(order,
                                [&](auto axis) { return std::ranges::count(axes, axis) == 0; });
  if (!std::ranges::is_sorted(order)) x = b.value("transpose", {x}, {{"perm", order}});
  if (axes.size() == 1) return x;
  return b.value("flatten", {x},
                 {{"start_axis", x->rank() - std::ssize(axes)}, {"stop_axis", x->rank() - 1}});
}

/// The median of each row and its index, both with a last axis of size 1. NaN is left aside.
Values row_medians(OpBuilder& b, Value* rows, bool averages) {
  const std::int64_t last = rows->rank() - 1;
  const std::int64_t size = rows->dims().back();
  if (size == 0) refuse("it takes the median of nothing");
  element_count({size});  // Throws if it is past the limit.
  // (size + offset) / 2
  const auto half = [&](std::int64_t offset) {
    if (size > 0) return b.full(DType::I64, {1}, (size + offset) / 2);
    Value* sum = b.value("add", {size_of_axes(b, rows, {last}), b.full(DType::I64, {1}, offset)});
    return b.value("floor_divide", {sum, b.full(DType::I64, {1}, 2)});
  };
  const Operation& smallest = b.op("topk", {rows, half(2)}, {{"axis", last}, {"largest", false}});
  const auto pick = [&](std::size_t result, Value* position) {
    return b.value("gather", {smallest.result(result), position}, {{"axis", last}});
  };

  Value* lower = half(-1);
  Value* median = pick(0, lower);
  if (averages && (size < 0 || size % 2 == 0)) {
    Value* sum = b.value("add", {median, pick(0, half(0))});
    median = b.value("divide", {sum, b.scalar(rows->dtype(), 2)});
  }
  return {median, averages ? nullptr : pick(1, lower)};
}

/// The indices of an average are left out: Paddle's kernel does not fill in all of them.
Values median_by_topk(OpBuilder& b, Operation& op) {
  Value* x = op.operand(0);
  const Ints named_axes = op.attr("axis").as_ints();
  const Ints axes = reduced_axes(named_axes, x->rank());
  Value* rows = as_rows(b, x, axes);
  const std::int64_t last = rows->rank() - 1;
  Values results = row_medians(b, rows, op.attr("mode").as_string() == "avg");
  if (named_axes.size() > 1 || !op.result(1)->has_uses()) results[1] = nullptr;

  // A row that holds NaN gives NaN, and the index of the first.
  if (is_float(x->dtype())) {
    Value* is_nan = b.value("isnan", {rows});
    Value* has_nan = b.value("any", {is_nan}, {{"axis", Ints{last}}, {"keepdim", true}});
    Value* nan = filled_like(b, results[0], std::numeric_limits<double>::quiet_NaN());
    results[0] = b.value("where", {has_nan, nan, results[0]});
    if (results[1]) {
      Value* first =
          b.value("argmax", {cast_to(b, is_nan, DType::I32)}, {{"axis", last}, {"keepdims", true}});
      results[1] = b.value("where", {has_nan, first, results[1]});
    }
  }
  const bool keeps_axes = op.attr("keepdim").as_bool() && !axes.empty();
  for (Value*& result : results) {
    if (result) result = b.value("squeeze", {result}, {{"axis", Ints{last}}});
    if (result && keeps_axes) result = b.value("unsqueeze", {result}, {{"axis", axes}});
  }
  return results;
}

// The rest.

/// `arange` leaves out its end, so that goes past the last element: for floats by half a step,
/// which no rounding undoes.
Values range_as_arange(OpBuilder& b, Operation& op) {
  const DType dtype = op.attr("dtype").as_dtype();
  Value* start = cast_to(b, operand(op, "start"), dtype);
  Value* end = cast_to(b, operand(op, "end"), dtype);
  Value* step = cast_to(b, operand(op, "step"), dtype);
  Value* quotient = b.value("divide", {b.value("subtract", {end, start}), step});
  Value* steps = b.value("add", {quotient, b.scalar(dtype, 1)});
  if (is_float(dtype)) {
    steps = b.value("subtract", {b.value("floor", {steps}), b.scalar(dtype, 0.5)});
  }
  Value* past_end = b.value("add", {start, b.value("multiply", {steps, step})});
  return {
      b.value("arange", {start, past_end, step}, {{"dtype", dtype}, {"place", op.attr("place")}})};
}

Values slogdet_in_two(OpBuilder& b, Operation& op) {
  Value* x = op.operand(0);
  if (!is_float(x->dtype()) || x->rank() < 2) refuse("it takes {}", to_string(x->type()));
  Ints dims(x->dims().begin(), x->dims().end() - 2);
  dims.insert(dims.begin(), 2);
  Value* both = b.op("slogdet", {x}, {}, {b.context().tensor_type(x->dtype(), dims)}).result();
  const auto part = [&](std::int64_t index) {
    return b.value("squeeze", {element_along(b, both, 0, index)}, {{"axis", Ints{0}}});
  };
  return {part(0), part(1)};
}

Values view_as_reshape(OpBuilder& b, Operation& op) {
  const Ints dims = op.attr("dims").as_ints();
  if (is_overwritten(*op.operand(0)) || is_overwritten(*op.result())) {
    refuse("an op writes to the memory that the view shares");
  }
  // For `reshape`, 0 means the size that the operand has there.
  if (std::ranges::count(dims, 0) > 0) refuse("the view is empty");
  return {reshaped(b, op.operand(0), dims)};
}

}  // namespace

HookTable<Decomposition> newer_op_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"linear_as_matmul", linear_as_matmul},
      {"convolution_then_bias", convolution_then_bias},
      {"masked_fill_as_where", masked_fill_as_where},
      {"divide_then_trunc", divide_then_trunc},
      {"rint_as_round", rint_as_round},
      {"sum_without_nan", sum_without_nan},
      {"variance", variance},
      {"standard_deviation", standard_deviation},
      {"extreme_with_index", extreme_with_index},
      {"median_by_topk", median_by_topk},
      {"range_as_arange", range_as_arange},
      {"slogdet_in_two", slogdet_in_two},
      {"view_as_reshape", view_as_reshape},
  });
  return kHooks;
}

}  // namespace pirkit
