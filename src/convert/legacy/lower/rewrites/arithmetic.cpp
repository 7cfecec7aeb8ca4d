// Arithmetic and comparisons, in the forms that the runtimes compute as Paddle does.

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
  if (y.rank() == 2 || is_settled(op)) return {};

  const std::int64_t rank = std::max(x.rank(), y.rank());
  bool is_spread = x.rank() != y.rank();
  for (std::int64_t axis = 0; !is_spread && axis < rank - 2; ++axis) {
    is_spread = x.dim(axis) != y.dim(axis) || x.dim(axis) == kDynamic;
  }
  if (!is_spread) return {};
  x = raised_to_rank(x, rank);
  y = raised_to_rank(y, rank);
  std::vector<Expr> x_sizes = x.sizes();
  std::vector<Expr> y_sizes = y.sizes();
  for (std::int64_t axis = 0; axis < rank - 2; ++axis) {
    x_sizes[axis] = y_sizes[axis] = broadcast_size(x_sizes[axis], y_sizes[axis]);
  }
  return settled(remake(b, op, {x.expand(x_sizes), y.expand(y_sizes)}));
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

/// For an op that is sure to broadcast only a single number on the right.
Values operands_of_one_shape(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const bool are_alike = is_settled(op) || (x.dims() == y.dims() && is_static(x.dims()));
  if (are_alike || (element_count(y.dims()) == 1 && y.rank() <= x.rank())) return {};
  return settled(remake(b, op, b.split(b.value("broadcast_tensors", {b.combine({x, y})}))));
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

/// OpenVINO multiplies by the reciprocal, so that 41 / 41 falls short of 1. Its remainder is right,
/// and what is left without it is within a rounding of a whole multiple.
Values float_quotient_by_remainder(OpBuilder& b, Operation& op) {
  if (!is_float(op.operand(0)->dtype())) return {};
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const Expr rest = x.with("remainder", {y});
  const Expr whole = ((x - rest) / y + 0.5).apply("floor");
  // An infinite operand leaves no remainder.
  return {where(rest.apply("isfinite"), whole, (x / y).apply("floor"))};
}

/// The last bit of a quotient decides whether the end belongs to such a range.
Values integer_or_fixed_range(OpBuilder& /*b*/, Operation& op) {
  if (is_float(op.result()->dtype()) && !is_static(op.result()->dims())) {
    refuse("its length depends on an exact division of floats, which OpenVINO lacks");
  }
  return {};
}

Values approximate_gelu_by_tanh(OpBuilder& b, Operation& op) {
  if (!op.attr("approximate").as_bool()) return {};
  const Expr x(b, op.operand(0));
  const Expr inner = (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi);
  return {x * (inner.apply("tanh") + 1.0) * 0.5};
}

/// Paddle-Lite takes the larger of `x` and its multiple.
Values steep_leak_as_minimum(OpBuilder& b, Operation& op) {
  const double slope = op.attr("negative_slope").as_double();
  if (slope <= 1) return {};
  const Expr x(b, op.operand(0));
  return {minimum(x, x * slope)};
}

/// OpenVINO rounds a quotient of integers down, and Paddle towards zero.
Values integer_quotient_toward_zero(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  if (!is_integer(x.dtype())) return {};
  const auto sign = [](Expr z) { return maximum(minimum(z, z.constant(1)), z.constant(-1)); };
  return {floor_divide(x.apply("abs"), y.apply("abs")) * sign(x) * sign(y)};
}

/// It gives the sign bit a weight that OpenVINO's integers do not hold.
Values arithmetic_shift_only(OpBuilder&, Operation& op) {
  if (!op.attr("is_arithmetic").as_bool()) refuse("OpenVINO has no integers of 64 bits");
  return {};
}

/// OpenVINO takes a remainder in floats, and a quotient of integers exactly.
Values integer_remainder_by_quotient(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  return is_integer(x.dtype()) ? Values{x - floor_divide(x, y) * y} : Values();
}

/// OpenVINO goes by a quotient, which two zeros or two infinities lack, and overlooks a zero's
/// sign.
Values angle_in_the_first_quadrant(OpBuilder& b, Operation& op) {
  if (is_settled(op)) return {};
  const DType dtype = op.result()->dtype();
  const Expr up = Expr(b, op.operand(0)).cast(dtype);
  const Expr across = Expr(b, op.operand(1)).cast(dtype);
  const auto finite_size = [](Expr z) {
    const Expr size = z.apply("abs");
    return where(size > 0x1p125, z.constant(0x1p125), size);
  };
  const Expr height = finite_size(up);
  const Expr width = finite_size(across);
  const Expr is_origin = (height + width).with("less_equal", {width.constant(0)});
  const Expr acute(b, settled(remake(b, op, {height, width + is_origin.cast(dtype)})).front());
  const Expr side = across.filled(1).with("copysign", {across});
  return {((1.0 - side) * (std::numbers::pi / 2) + side * acute).with("copysign", {up})};
}

/// By now the op means what it does in Paddle 2, which gives zero at the threshold too.
Values strict_hardshrink_as_choice(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {where(x.apply("abs") > op.attr("threshold").as_double(), x, x.constant(0))};
}

/// OpenVINO takes "greater" for "not less or equal", which a NaN is too.
Values float_order_as_less(OpBuilder& b, Operation& op) {
  if (!is_float(op.operand(0)->dtype())) return {};
  const bool is_strict = op.is("pd_op.greater_than");
  return {b.value(is_strict ? "less_than" : "less_equal", {op.operand(1), op.operand(0)})};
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
      {"matmul_without_broadcast", matmul_without_broadcast},
      {"flattened_product_as_matmul", flattened_product_as_matmul},
      {"operands_of_one_shape", operands_of_one_shape},
      {"whole_power_as_product", whole_power_as_product},
      {"integer_power_as_product", integer_power_as_product},
      {"float_quotient_by_remainder", float_quotient_by_remainder},
      {"integer_or_fixed_range", integer_or_fixed_range},
      {"approximate_gelu_by_tanh", approximate_gelu_by_tanh},
      {"steep_leak_as_minimum", steep_leak_as_minimum},
      {"integer_quotient_toward_zero", integer_quotient_toward_zero},
      {"arithmetic_shift_only", arithmetic_shift_only},
      {"integer_remainder_by_quotient", integer_remainder_by_quotient},
      {"angle_in_the_first_quadrant", angle_in_the_first_quadrant},
      {"strict_hardshrink_as_choice", strict_hardshrink_as_choice},
      {"float_order_as_less", float_order_as_less},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
