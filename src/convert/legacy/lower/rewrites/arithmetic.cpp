// Arithmetic, comparisons and reductions, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Expr repeated_product(Expr x, double count) {
  if (count < 0 || count > 64) refuse("it raises to the power of {}", count);
  Expr power = count == 0 ? x.filled(1) : x;
  for (int i = 1; i < static_cast<int>(count); ++i) {
    power = power * x;
  }
  return power;
}

Expr raised_to_rank(Expr x, std::int64_t rank) {
  return x.unsqueeze(axes_between(0, rank - x.rank()));
}

/// Paddle-Lite calls floats equal that are within 1e-8, and infinities unequal.
Values float_equality_by_order(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (!is_float(x.dtype())) return {};
  const Expr is_at_most = x.with("less_equal", {op.operand(1)});
  const Expr is_equal = is_at_most.with("logical_and", {x.with("greater_equal", {op.operand(1)})});
  return {op.is("pd_op.equal") ? is_equal : is_equal.apply("logical_not")};
}

Values logic_on_bools(OpBuilder& b, Operation& op) {
  if (op.operand(0)->dtype() == DType::Bool) return {};
  std::vector<Value*> truths;
  for (Value* operand : op.operands()) {
    const Expr x(b, operand);
    truths.push_back(x.with("not_equal", {x.constant(0)}));
  }
  return remake(b, op, truths);
}

/// Paddle-Lite's logical ops do not broadcast, and its arithmetic does.
Values logic_as_arithmetic(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  if (x.dims() == y.dims() && is_static(x.dims())) return {};
  const Expr count = x.cast(DType::I32) + y.cast(DType::I32);
  if (op.is("pd_op.logical_xor")) return {equal(count, count.constant(1))};
  return {count > (op.is("pd_op.logical_and") ? 1.0 : 0.0)};
}

Values bitwise_as_logical(OpBuilder& b, Operation& op) {
  if (op.operand(0)->dtype() != DType::Bool) refuse("the runtime has it only for bools");
  const std::string_view connective = op.short_name().substr(std::string_view("bitwise").size());
  return {b.value(strformat("logical{}", connective), op.operands())};
}

Values integer_relu_as_maximum(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return is_integer(x.dtype()) ? Values{maximum(x, x.constant(0))} : Values();
}

Values float_remainder_by_floor(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  return is_float(x.dtype()) ? Values{x - (x / y).apply("floor") * y} : Values();
}

/// For a kernel that rounds towards zero: what is divided is first made a multiple.
Values quotient_rounded_down(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  if (is_float(x.dtype())) return {(x / y).apply("floor")};
  return {(x - x.with("remainder", {y})) / y};
}

Values silu_as_swish(OpBuilder& b, Operation& op) {
  return {b.value("swish", op.operands())};
}

/// Paddle-Lite casts only among bools, float32 and the two common integers, and not to bool.
Values cast_to_bool_by_comparison(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const DType dtype = op.result()->dtype();
  if (x.dtype() == dtype) return {x};
  if (dtype == DType::Bool) return {x.with("not_equal", {x.constant(0)})};
  return {};
}

Values cast_to_common_dtype(OpBuilder&, Operation& op) {
  const DType dtype = op.result()->dtype();
  if (dtype != DType::F32 && dtype != DType::I32 && dtype != DType::I64) {
    refuse("Paddle-Lite does not cast to {}", long_name(dtype));
  }
  return {};
}

Values nothing_to_reduce(OpBuilder&, Operation& op) {
  return op.operand(0)->rank() == 0 ? Values{op.operand(0)} : Values();
}

/// Paddle-Lite leaves the result unwritten above rank 4.
Values reduction_in_low_rank(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::optional<Ints> given = constant_ints(op.operand(1));
  if (x.rank() <= 4 || !given) return {};
  const bool says_all = op.has_attr("reduce_all") && op.attr("reduce_all").as_bool();
  const Ints axes = reduced_axes(says_all ? Ints{} : *given, x.rank());
  Ints order;
  std::vector<Expr> kept;
  std::vector<Expr> sizes;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_reduced = std::ranges::count(axes, axis) > 0;
    if (is_reduced && op.attr("keepdim").as_bool()) sizes.push_back(size_literal(b, 1));
    if (is_reduced) continue;
    order.push_back(axis);
    kept.push_back(x.size(axis));
    sizes.push_back(kept.back());
  }
  order.insert(order.end(), axes.begin(), axes.end());
  const Expr rows = x.transpose(order).reshape({product_of(b, kept), size_literal(b, -1)});
  return {Expr(b, remake_on(rows, op, {{"axis", Ints{1}}}).front()).reshape(sizes)};
}

Values search_along_an_axis(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const bool is_flat = op.attr("flatten").as_bool() || x.rank() == 0;
  if (!is_flat && op.result()->rank() > 0) {
    const std::int64_t axis = constant_int(op.operand(1)).value_or(0);
    return axis < 0 ? remake_on(x, op, {{"axis", x.axis(axis)}}) : Values();
  }
  const Expr place(
      b, remake_on(x.reshape(Ints{-1}), op, {{"axis", 0}, {"flatten", false}, {"keepdims", true}})
             .front());
  return {place.reshape(Ints(op.result()->dims().size(), 1))};
}

Values argmin_as_argmax(OpBuilder& b, Operation& op) {
  return {(-Expr(b, op.operand(0)))
              .with("argmax", {op.operand(1)},
                    {{"keepdims", op.attr("keepdims")},
                     {"flatten", op.attr("flatten")},
                     {"dtype", op.attr("dtype")}})};
}

Values smallest_as_largest(OpBuilder& b, Operation& op) {
  if (op.attr("largest").as_bool()) return {};
  const Values found = remake_on(-Expr(b, op.operand(0)), op, {{"largest", true}});
  return {-Expr(b, found[0]), found[1]};
}

Values argsort_as_topk(OpBuilder& b, Operation& op) {
  if (op.attr("stable").as_bool()) refuse("the runtime's sort is not stable");
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  return b.op("topk", {x, x.size(axis)}, {{"axis", axis}, {"largest", op.attr("descending")}})
      .results()
      .to_vector();
}

/// Paddle-Lite multiplies a batch only by one matrix, or by a batch of the same shape.
Values matmul_without_broadcast(OpBuilder& b, Operation& op) {
  Expr x(b, op.operand(0));
  Expr y(b, op.operand(1));
  if (x.rank() == 1) {
    const Expr product(b, remake_on(x.unsqueeze({0}), op, {{"transpose_x", false}}).front());
    return {product.squeeze({product.axis(y.rank() == 1 ? -1 : -2)})};
  }
  if (y.rank() == 1) {
    const Expr product(b, remake(b, op, {x, y.unsqueeze({1})}, {{"transpose_y", false}}).front());
    return {product.squeeze({product.axis(-1)})};
  }
  if (y.rank() == 2) return {};

  const std::int64_t rank = std::max(x.rank(), y.rank());
  bool is_spread = x.rank() != y.rank();
  for (std::int64_t axis = 0; !is_spread && axis < rank - 2; ++axis) {
    is_spread = (x.dim(axis) == 1) != (y.dim(axis) == 1);
  }
  if (!is_spread) return {};
  x = raised_to_rank(x, rank);
  y = raised_to_rank(y, rank);
  std::vector<Expr> x_sizes = x.sizes();
  std::vector<Expr> y_sizes = y.sizes();
  for (std::int64_t axis = 0; axis < rank - 2; ++axis) {
    x_sizes[axis] = y_sizes[axis] = broadcast_size(x_sizes[axis], y_sizes[axis]);
  }
  return remake(b, op, {x.expand(x_sizes), y.expand(y_sizes)});
}

Values flattened_product_as_matmul(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const std::int64_t rows = x.axis(op.attr("x_num_col_dims").as_int());
  const std::int64_t inner = y.axis(op.attr("y_num_col_dims").as_int());
  const auto flattened = [](Expr tensor, std::int64_t first, std::int64_t last) {
    return first < last ? tensor.apply("flatten", {{"start_axis", first}, {"stop_axis", last}})
                        : tensor;
  };
  if (inner != y.rank() - 1) refuse("its weight has several result axes");
  return {flattened(x, rows, x.rank() - 1).with("matmul", {flattened(y, 0, inner - 1)})};
}

/// Paddle-Lite's comparisons are sure to broadcast only a single number on the right.
Values operands_of_one_shape(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  if (x.dims() == y.dims() || (element_count(y.dims()) == 1 && y.rank() <= x.rank())) return {};
  return remake(b, op, b.split(b.value("broadcast_tensors", {b.combine({x, y})})));
}

/// Paddle-Lite fuses `greater_than` with a cast, and then gives floats whatever was asked for.
Values greater_as_less(OpBuilder& b, Operation& op) {
  return {Expr(b, op.operand(1)) < Expr(b, op.operand(0))};
}

/// Paddle-Lite fuses `abs` into an addition before it, and then has no kernel for that.
Values abs_as_maximum(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {maximum(x, -x)};
}

/// Paddle-Lite's power of a negative number is wrong.
Values whole_power_as_product(OpBuilder& b, Operation& op) {
  const double exponent = op.attr("y").as_double();
  if (exponent != std::trunc(exponent)) return {};
  const Expr x(b, op.operand(0));
  const Expr power = repeated_product(x, is_float(x.dtype()) ? std::abs(exponent) : exponent);
  return {exponent < 0 ? x.constant(1) / power : power};
}

Values integer_power_as_product(OpBuilder& b, Operation& op) {
  return is_integer(op.operand(0)->dtype()) ? whole_power_as_product(b, op) : Values();
}

Values float_quotient_by_floor(OpBuilder& b, Operation& op) {
  return is_float(op.operand(0)->dtype()) ? quotient_rounded_down(b, op) : Values();
}

Values approximate_gelu_by_tanh(OpBuilder& b, Operation& op) {
  if (!op.attr("approximate").as_bool()) return {};
  const Expr x(b, op.operand(0));
  const Expr inner = (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi);
  return {x * (inner.apply("tanh") + 1.0) * 0.5};
}

/// Among equals Paddle-Lite finds the last, and Paddle the first.
Values argmax_from_the_end(OpBuilder& b, Operation& op) {
  const std::optional<std::int64_t> axis = constant_int(op.operand(1));
  if (is_settled(op) || !axis) return {};
  const Expr x(b, op.operand(0));
  const Expr last(b, settled(remake_on(x.apply("flip", {{"axis", Ints{*axis}}}), op)).front());
  return {(x.size(*axis) - 1.0).cast(last.dtype()) - last};
}

}  // namespace

HookTable<Rewrite> arithmetic_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"float_equality_by_order", float_equality_by_order},
      {"logic_on_bools", logic_on_bools},
      {"logic_as_arithmetic", logic_as_arithmetic},
      {"bitwise_as_logical", bitwise_as_logical},
      {"integer_relu_as_maximum", integer_relu_as_maximum},
      {"float_remainder_by_floor", float_remainder_by_floor},
      {"quotient_rounded_down", quotient_rounded_down},
      {"silu_as_swish", silu_as_swish},
      {"cast_to_bool_by_comparison", cast_to_bool_by_comparison},
      {"cast_to_common_dtype", cast_to_common_dtype},
      {"nothing_to_reduce", nothing_to_reduce},
      {"reduction_in_low_rank", reduction_in_low_rank},
      {"search_along_an_axis", search_along_an_axis},
      {"argmin_as_argmax", argmin_as_argmax},
      {"smallest_as_largest", smallest_as_largest},
      {"argsort_as_topk", argsort_as_topk},
      {"matmul_without_broadcast", matmul_without_broadcast},
      {"flattened_product_as_matmul", flattened_product_as_matmul},
      {"operands_of_one_shape", operands_of_one_shape},
      {"greater_as_less", greater_as_less},
      {"abs_as_maximum", abs_as_maximum},
      {"whole_power_as_product", whole_power_as_product},
      {"integer_power_as_product", integer_power_as_product},
      {"float_quotient_by_floor", float_quotient_by_floor},
      {"approximate_gelu_by_tanh", approximate_gelu_by_tanh},
      {"argmax_from_the_end", argmax_from_the_end},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
