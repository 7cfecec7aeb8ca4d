// Arithmetic and changes of shape that OpenVINO computes otherwise than Paddle does.

#include <algorithm>
#include <numbers>

#include "decompose/forms.h"
#include "decompose/tensors/slicing.h"
#include "decompose/tensors/sorting.h"
#include "ops/control_flow.h"
#include "passes/sizes.h"
#include "targets/onnx/barriers.h"
#include "targets/openvino/rewrites.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// OpenVINO multiplies by the reciprocal, so that 41 / 41 falls short of 1. Its remainder is right,
/// and what is left without it is within a rounding of a whole multiple.
Exprs float_quotient_by_remainder(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  if (!is_float(x.dtype())) return {};
  const Expr rest = x % y;
  const Expr whole = floor((x - rest) / y + 0.5);
  // An infinite operand leaves no remainder.
  return {where(apply("isfinite", rest), whole, floor(x / y))};
}

/// OpenVINO fails to spread one divisor over a dividend that turns out empty.
Exprs divisor_for_each_element(const OpView& op) {
  const Expr x = op["x"];
  if (is_static(x.dims()) || element_count(op["y"].dims()) != 1) return {};
  return op.remake({{"y", x * 0 + op["y"]}});
}

/// The last bit of a quotient decides whether the end belongs to such a range.
Exprs integer_or_fixed_range(const OpView& op) {
  if (is_float(op.result_type().dtype()) && !is_static(op.result_type().dims())) {
    refuse("its length depends on an exact division of floats, which OpenVINO lacks");
  }
  return {};
}

/// OpenVINO rounds a quotient of integers down, and Paddle towards zero.
Exprs integer_quotient_toward_zero(const OpView& op) {
  if (!is_integer(op["x"].dtype())) return {};
  const Expr size = abs(op["x"]);
  const Expr quotient = floor_div(size, abs(op["y"]));
  const Expr with_first_sign = quotient * clip(op["x"], -1, 1);
  return {with_first_sign * clip(op["y"], -1, 1)};
}

/// A logical shift reads the sign bit as a positive number, which OpenVINO's integers do not hold.
Exprs arithmetic_shift_only(const OpView& op) {
  if (!op.flag("is_arithmetic")) refuse("OpenVINO has no integers of 64 bits");
  return {};
}

/// OpenVINO takes a remainder in floats, and a quotient of integers exactly.
Exprs integer_remainder_by_quotient(const OpView& op) {
  const Expr x = op["x"];
  return is_integer(x.dtype()) ? Exprs{x - floor_div(x, op["y"]) * op["y"]} : Exprs();
}

/// OpenVINO goes by a quotient, which two zeros or two infinities lack, and overlooks a zero's
/// sign.
Exprs angle_in_the_first_quadrant(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  const Expr up = cast(op["x"], dtype);
  const Expr across = cast(op["y"], dtype);
  const auto finite_size = [](Expr z) {
    const Expr size = abs(z);
    return where(size > 0x1p125, 0x1p125, size);
  };
  const Expr height = finite_size(up);
  const Expr width = finite_size(across);
  const Expr is_zero_or_nan = !(height + width > 0);
  const Expr acute = op.remake(height, {{"y", width + cast(is_zero_or_nan, dtype)}}).front();
  const Expr side = apply("copysign", {1, across});
  const Expr turn = (1 - side) * (std::numbers::pi / 2);
  return {apply("copysign", {turn + side * acute, up})};
}

/// OpenVINO follows the bounds of sizes, and takes a size that is negated for at least 0. So it
/// would fold the -1 or 0 of `from_the_front` to 0. It follows no bounds through a `sign`.
Exprs negative_by_sign(const OpView& op) {
  const std::optional<OpView> negative = producer(op["x"], {"minimum"});
  if (!is_integer(op["x"].dtype()) || !negative || op["y"].integer() != -1 ||
      (*negative)["y"].integer() != 0 || op.result_type().rank() != negative->input().rank())
    return {};
  return {minimum(apply("sign", negative->input()), 0)};
}

/// OpenVINO takes some products with a constant for a PRelu. If that is a vector with as many
/// elements as there are channels, it then lies along those, and not along the last axis.
Exprs factors_in_full_rank(const OpView& op) {
  if (op.has(kAlignedAxisAttr)) return {};
  for (const auto& [tensor, vector] : {std::pair{"x", "y"}, {"y", "x"}}) {
    const Expr x = op[tensor];
    const Expr factors = op[vector];
    if (x.rank() < 3 || factors.rank() != 1 || factors.size(0) == 1) continue;
    if (x.size(1) == kDynamic || x.size(1) == factors.size(0))
      op.set({vector, with_rank(factors, x.rank())});
  }
  return {};
}

/// OpenVINO fuses arithmetic into the product before it. It takes an operand with as many elements
/// as the last axis for one along that axis.
Exprs column_apart_from_product(const OpView& op) {
  for (const auto& [tensor, other] : {std::pair{"x", "y"}, {"y", "x"}}) {
    const Expr x = op[tensor];
    const Expr column = op[other];
    if (x.rank() < 3 || column.rank() < 2 || column.size(-1) != 1 || x.size(-1) == 1) continue;
    if (element_count(column.dims()) == x.size(-1) && onnx::follows_a_product(x))
      op.set({tensor, kept_apart(x)});
  }
  return {};
}

/// OpenVINO fuses attention with the transpose after it. With as many heads as tokens, it then
/// writes the result over the queries, of which it still needs some.
Exprs heads_joined_apart(const OpView& op) {
  const Expr x = op["x"];
  const bool joins_heads = op.ints("perm") == Ints{0, 2, 1, 3} && producer(x, {"matmul"});
  if (!joins_heads || x.size(1) != x.size(2) || x.size(1) == kDynamic) return {};
  return op.remake(kept_apart(x));
}

/// OpenVINO takes "greater" for "not less or equal", which a NaN is too.
Exprs float_order_as_less(const OpView& op) {
  if (!is_float(op["x"].dtype())) return {};
  return {op.is("greater_than") ? op["y"] < op["x"] : op["y"] <= op["x"]};
}

/// A cast that `spell_out_newer_meanings` has made exact stands behind a barrier.
Exprs rounded_to_bf16_already(const OpView& op) {
  if (op.dtype("dtype") == DType::BF16 && !producer(op["x"], {"pirkit.barrier"})) {
    refuse("OpenVINO does not cast to bfloat16 as Paddle does");
  }
  return {};
}

/// Paddle's sum of narrow integers wraps, and OpenVINO's saturates.
Exprs narrow_integers_in_i64(const OpView& op) {
  if (!is_integer(op["x"].dtype()) || size_of(op.result_type().dtype()) > 2) return {};
  return op.remake(cast(op["x"], DType::I64), {{"dtype", DType::Undefined}});
}

/// OpenVINO fuses arithmetic into a reduction of integers, and then gets the last few results
/// wrong. It reduces them in float32 anyway.
Exprs integers_reduced_as_floats(const OpView& op) {
  if (!is_integer(op["x"].dtype()) || element_count(op.result_type().dims()) == 1) return {};
  return {cast(op.remake(cast(op["x"], DType::F32), {{"dtype", DType::Undefined}}).front(),
               op.result_type().dtype())};
}

/// OpenVINO fuses arithmetic with a constant into the reduction before it. At rank 3, it then reads
/// the wrong elements of the constant. It also gets to that rank by removing axes of size 1.
Exprs reduction_at_rank_3_apart(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t least_rank = x.rank() - std::ranges::count(x.dims(), 1);
  if (!is_float(op.result_type().dtype()) || x.rank() < 3 || least_rank > 3) return {};
  return onnx::result_kept_apart(op);
}

/// Among equals OpenVINO finds any one, and Paddle the first. That is the furthest from the end.
Exprs first_of_equals(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Expr size = cast(dim(x, axis), DType::F32);
  const Expr distances = along_axis(size - positions(x, axis), axis, x.rank());
  const Expr is_best = x == top_k(x, 1, axis, op.is("argmax")).values;
  const Expr furthest = reduce_max(is_best * distances, {axis}, op.flag("keepdims"));
  // No element equals a NaN, and then Paddle gives 0.
  return {to_index((size - furthest) * minimum(furthest, 1))};
}

/// OpenVINO keeps an axis as it is where it is to have the size 0.
Exprs empty_expansion_as_fill(const OpView& op) {
  if (!has_empty_axis(op.result_type().dims())) return {};
  const Expr x = op["x"];
  Exprs sizes = elements_of(op.int_list("shape"));
  for (std::int64_t axis = -x.rank(); axis < 0; ++axis) {
    Expr& size = sizes.at(sizes.size() + axis);
    if (size.integer() == -1) size = dim(x, axis);
  }
  return {cast(op.builder().full(sizes, 0, DType::F32), x.dtype())};
}

/// The same, for a size that is known only at run time, such as the number of detections.
Exprs expansion_cut_to_computed_sizes(const OpView& op) {
  const Expr x = op["x"];
  const Exprs sizes = elements_of(op.int_list("shape"));
  const Ints& dims = op.result_type().dims();
  Ints axes;
  Exprs ends;
  for (const std::int64_t axis : axes_between(0, std::ssize(sizes))) {
    const std::int64_t own_axis = axis + x.rank() - std::ssize(sizes);
    const bool may_grow = own_axis < 0 || x.size(own_axis) == 1 || x.size(own_axis) == kDynamic;
    if (!may_grow || dims.at(axis) != kDynamic || sizes[axis].integer()) continue;
    axes.push_back(axis);
    ends.push_back(sizes[axis]);
  }
  if (axes.empty()) return {};
  const Expr expanded = op.remake().front();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    ends[i] = minimum(abs(ends[i]), 1) * dim(expanded, axes[i]);
  }
  return {slice(expanded, axes, Ints(axes.size(), 0), ends)};
}

/// OpenVINO tiles one axis after another, and may mix up the layouts in between.
Exprs several_axes_by_expand(const OpView& op) {
  const Exprs counts = elements_of(op.int_list("repeat_times"));
  if (std::ssize(counts) - std::ranges::count(counts, 1, &Expr::integer) < 2) return {};
  Expr x = op["x"];
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    if (counts[axis].integer() == 1) continue;
    const IntList sizes = {shape_of(x, 0, axis), counts[axis], shape_of(x, axis)};
    x = merge_axes(expand(unsqueeze(x, {axis}), sizes), axis, axis + 2);
  }
  return {x};
}

/// OpenVINO folds a dynamic axis that is not 1 into the others without a word. A reshape that keeps
/// each of their sizes fails instead.
Exprs dynamic_squeeze_as_reshape(const OpView& op) {
  const Expr x = op["x"];
  const Ints axes = op.ints("axis");
  if (std::ranges::none_of(axes, [&](std::int64_t axis) { return x.size(axis) == kDynamic; }))
    return {};
  Ints order = other_axes(x, axes);
  const Ints kept(order.size(), 0);
  order.insert(order.end(), axes.begin(), axes.end());
  return {reshape(transpose(x, order), kept)};
}

/// For an op that OpenVINO gives shape [1] in the place of rank 0, or then fails to compile.
Exprs scalars_as_vectors(const OpView& op) {
  if (op.result_type().rank() > 0) return {};
  std::vector<Override> vectors;
  for (const ValueDef& operand : op.def().operands) {
    vectors.emplace_back(operand.name, flatten(op[operand.name]));
  }
  return {to_scalar(op.remake(vectors).front())};
}

/// OpenVINO fails to compile a choice of one element at any rank but 1.
Exprs lone_choice_as_vector(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  if (dims.size() == 1 || element_count(dims) != 1) return {};
  return {reshape(
      op.remake(flatten(op["condition"]), {{"x", flatten(op["x"])}, {"y", flatten(op["y"])}})
          .front(),
      dims)};
}

Exprs flatten_from_the_front(const OpView& op) {
  const std::int64_t first = op["x"].axis(op.integer("start_axis"));
  const std::int64_t last = op["x"].axis(op.integer("stop_axis"));
  if (first == last) return {op["x"]};
  op.set({"start_axis", first});
  op.set({"stop_axis", last});
  return {};
}

Exprs nothing_to_join(const OpView& op) {
  const Exprs parts = op.list("x");
  return parts.size() == 1 ? parts : Exprs();
}

/// The tensor that `x` is if OpenVINO drops the op that gives it, as it drops a product with 1.
Expr source_if_dropped(Expr x) {
  std::optional<OpView> op = producer_with(x, "rearranges");
  if (!op) op = producer(x, {"scale", "pow", "transpose", "dropout", "pad", "strided_slice"});
  if (op) return op->input();
  op = producer(x, {"add", "subtract", "multiply", "divide", "elementwise_pow"});
  if (!op) return {};
  if (depends_only_on_sizes((*op)["y"])) return (*op)["x"];
  return depends_only_on_sizes((*op)["x"]) ? (*op)["y"] : Expr();
}

/// An output that is an input may be left unwritten in OpenVINO once its size changes.
Exprs fetched_input_copied(const OpView& op) {
  const Expr x = op["x"];
  Expr source = x;
  while (source.exists() && !producer(source, {"data", "feed"})) {
    source = source_if_dropped(source);
  }
  if (!source.exists() || source.dtype() != x.dtype() || source.rank() != x.rank()) return {};
  if (!is_static(x.dims())) op.set({"x", kept_apart(x)});
  return {};
}

/// OpenVINO scatters into the memory of the operand. If that has entered the body of a loop, as a
/// carried value or an outer one, it overlooks the other readers.
Exprs operand_copied_in_a_loop(const OpView& op) {
  const Operation* loop = innermost_loop(op.operation());
  if (!loop) return {};
  Expr source = op.input();
  for (Expr earlier = source; earlier.exists(); earlier = source_if_dropped(earlier)) {
    source = earlier;
  }
  const bool is_computed = producer_with(source, "elementwise") || producer(source, {"matmul"});
  if (!is_computed || !is_defined_inside(*source.value(), *loop))
    op.set({op.def().operands.front().name, kept_apart(op.input())});
  return {};
}

}  // namespace

RewriteTable openvino_tensor_rewrites() {
  return {
      {"float_quotient_by_remainder", float_quotient_by_remainder},
      {"divisor_for_each_element", divisor_for_each_element},
      {"integer_or_fixed_range", integer_or_fixed_range},
      {"integer_quotient_toward_zero", integer_quotient_toward_zero},
      {"arithmetic_shift_only", arithmetic_shift_only},
      {"integer_remainder_by_quotient", integer_remainder_by_quotient},
      {"angle_in_the_first_quadrant", angle_in_the_first_quadrant},
      {"negative_by_sign", negative_by_sign},
      {"factors_in_full_rank", factors_in_full_rank},
      {"column_apart_from_product", column_apart_from_product},
      {"operand_copied_in_a_loop", operand_copied_in_a_loop},
      {"heads_joined_apart", heads_joined_apart},
      {"float_order_as_less", float_order_as_less},
      {"rounded_to_bf16_already", rounded_to_bf16_already},
      {"narrow_integers_in_i64", narrow_integers_in_i64},
      {"integers_reduced_as_floats", integers_reduced_as_floats},
      {"reduction_at_rank_3_apart", reduction_at_rank_3_apart},
      {"first_of_equals", first_of_equals},
      {"empty_expansion_as_fill", empty_expansion_as_fill},
      {"expansion_cut_to_computed_sizes", expansion_cut_to_computed_sizes},
      {"several_axes_by_expand", several_axes_by_expand},
      {"dynamic_squeeze_as_reshape", dynamic_squeeze_as_reshape},
      {"scalars_as_vectors", scalars_as_vectors},
      {"lone_choice_as_vector", lone_choice_as_vector},
      {"flatten_from_the_front", flatten_from_the_front},
      {"nothing_to_join", nothing_to_join},
      {"fetched_input_copied", fetched_input_copied},
  };
}

}  // namespace pirkit::legacy
