// Activations and other functions of single elements, in the few that every runtime has.

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "passes/decompose/decompose.h"
#include "passes/decompose/expression.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The first operand, in the dtype of the result: functions of integers give floats.
Expr argument(OpBuilder& b, const Operation& op) {
  return Expr(b, op.operand(0)).cast(op.result()->dtype());
}

double number(const Operation& op, std::string_view name) {
  return op.attr(name).as_double();
}

Expr below_zero(Expr x) {
  return minimum(x, x.constant(0));
}

Values silu_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x * x.apply("sigmoid")};
}

Values swiglu_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  if (op.operand(1)) return {x.apply("silu") * Expr(b, op.operand(1))};
  const std::vector<Value*> halves =
      b.split(b.value("split_with_num", {x}, {{"num", 2}, {"axis", x.axis(-1)}}));
  return {Expr(b, halves.at(0)).apply("silu") * Expr(b, halves.at(1))};
}

Values mish_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x * x.apply("softplus", {{"threshold", op.attr("lambda")}}).apply("tanh")};
}

Values softplus_as_logarithm(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr scaled = x * number(op, "beta");
  const Expr smooth = scaled.apply("relu") + (-scaled.apply("abs")).apply("exp").apply("log1p");
  return {where(scaled > number(op, "threshold"), x, smooth / number(op, "beta"))};
}

Values logsigmoid_as_logarithm(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {below_zero(x) - (-x.apply("abs")).apply("exp").apply("log1p")};
}

Values elu_as_sum(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr y = x.apply("relu") + below_zero(x).apply("expm1") * number(op, "alpha");
  return {op.has_attr("scale") ? y * number(op, "scale") : y};
}

Values celu_as_sum(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const double alpha = number(op, "alpha");
  return {x.apply("relu") + (below_zero(x) / alpha).apply("expm1") * alpha};
}

Values prelu_as_sum(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  Expr slope(b, op.operand(1));
  const std::string& mode = op.attr("mode").as_string();
  if (mode == "channel") {
    const bool is_channel_last = op.attr("data_format").as_string() == "NHWC";
    slope = slope.along(is_channel_last ? -1 : 1, x.rank());
  } else if (mode == "all") {
    slope = slope.reshape(Ints{});
  }
  return {x.apply("relu") + below_zero(x) * slope};
}

Values hardtanh_as_clip(OpBuilder& b, Operation& op) {
  return {argument(b, op).apply("clip", {{"min", op.attr("t_min")}, {"max", op.attr("t_max")}})};
}

Values hardshrink_as_choice(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr limit = x.constant(op.attr("threshold"));
  return {where(x.apply("abs").with("greater_equal", {limit}), x, x.constant(0))};
}

Values softshrink_as_difference(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const double limit = number(op, "threshold");
  return {(x - limit).apply("relu") + below_zero(x + limit)};
}

Values thresholded_relu_as_choice(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  // The product keeps a NaN, as Paddle's kernel does.
  return {where(x > number(op, "threshold"), x, x * 0.0 + number(op, "value"))};
}

Values rrelu_as_leaky_relu(OpBuilder& b, Operation& op) {
  if (!op.attr("is_test").as_bool()) refuse("it draws its slopes at random");
  const double slope = (number(op, "lower") + number(op, "upper")) / 2;
  return {argument(b, op).apply("leaky_relu", {{"negative_slope", slope}})};
}

Values softsign_as_quotient(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x / (x.apply("abs") + 1.0)};
}

Values tanh_shrink_as_difference(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x - x.apply("tanh")};
}

Values stanh_as_tanh(OpBuilder& b, Operation& op) {
  return {(argument(b, op) * number(op, "scale_a")).apply("tanh") * number(op, "scale_b")};
}

Values logit_as_logarithm(OpBuilder& b, Operation& op) {
  const double margin = number(op, "eps");
  Expr x = argument(b, op);
  if (margin != 0) x = minimum(maximum(x, x.constant(margin)), x.constant(1 - margin));
  return {(x / (1.0 - x)).apply("log")};
}

Values square_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x * x};
}

Values reciprocal_as_quotient(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x.constant(1) / x};
}

Values log_in_other_base(OpBuilder& b, Operation& op) {
  const bool is_binary = functional_name(op) == "pd_op.log2";
  return {argument(b, op).apply("log") / (is_binary ? std::numbers::ln2 : std::numbers::ln10)};
}

/// Near zero, where 1 + x loses the digits of x, a few terms of the series are exact in a float.
Values log1p_as_logarithm(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr series = x * (1.0 - x * (0.5 - x * (1.0 / 3 - x * (0.25 - x * 0.2))));
  return {where(x.apply("abs") < 0.04, series, (x + 1.0).apply("log"))};
}

Values expm1_as_exponential(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr series = x * (x * (x * (x * (x / 120.0 + 1.0 / 24) + 1.0 / 6) + 0.5) + 1.0);
  return {where(x.apply("abs") < 0.1, series, x.apply("exp") - 1.0)};
}

Values sinh_as_exponentials(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {(x.apply("expm1") - (-x).apply("expm1")) * 0.5};
}

Values cosh_as_exponentials(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {(x.apply("exp") + (-x).apply("exp")) * 0.5};
}

Values tan_as_quotient(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x.apply("sin") / x.apply("cos")};
}

Values sign_as_comparisons(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {(x > 0.0).cast(x.dtype()) - (x < 0.0).cast(x.dtype())};
}

Values ceil_as_floor(OpBuilder& b, Operation& op) {
  return {-(-argument(b, op)).apply("floor")};
}

Values trunc_as_floor(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {is_float(x.dtype()) ? x.apply("abs").apply("floor") * x.apply("sign") : x};
}

/// The reciprocal tells -0 from 0.
Values copysign_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const Expr y = Expr(b, op.operand(1)).cast(is_float(x.dtype()) ? x.dtype() : DType::F32);
  const Expr is_negative = (y < 0.0).with("logical_or", {y.constant(1) / y < 0.0});
  return {x.apply("abs") * (1.0 - is_negative.cast(x.dtype()) * 2.0)};
}

/// Bit by bit of the count, so that no power is ever rounded.
Expr power_of_two(Expr count, std::size_t count_bits) {
  Expr power = count.constant(1);
  for (std::size_t bit = 0; bit < count_bits; ++bit) {
    const Expr shifted = floor_divide(count, count.constant(1 << bit));
    const Expr is_set = shifted.with("remainder", {count.constant(2)});
    power = power * (is_set * count.constant((std::int64_t{1} << (1 << bit)) - 1) + 1.0);
  }
  return power;
}

/// A count that is negative or past the width shifts every bit out.
Values shift_as_arithmetic(OpBuilder& b, Operation& op) {
  const DType dtype = op.result()->dtype();
  const bool is_left = functional_name(op) == "pd_op.bitwise_left_shift";
  const bool is_logical = !is_left && !op.attr("is_arithmetic").as_bool();
  const auto width = static_cast<std::int64_t>(8 * size_of(dtype));
  Expr x = Expr(b, op.operand(0)).cast(DType::I64);
  const Expr given = Expr(b, op.operand(1)).cast(DType::I64);
  const Expr is_out = (given < 0.0).with("logical_or", {given > static_cast<double>(width - 1)});
  const Expr count = where(is_out, given.constant(width), given);

  // In two steps, since 2 to the 63 is no int64.
  const Expr half = floor_divide(count, count.constant(2));
  const Expr first = power_of_two(half, 6);
  const Expr second = power_of_two(count - half, 6);
  if (is_left) return {(x * first * second).cast(dtype)};
  const auto floored = [](Expr dividend, Expr divisor) {
    return floor_divide(dividend - dividend.with("remainder", {divisor}), divisor);
  };
  Expr shifted = floored(floored(x, first), second);
  if (is_logical) {
    // The sign bit counts for 2 to the width.
    const Expr rest = count.constant(width) - count;
    const Expr rest_half = floor_divide(rest, count.constant(2));
    const Expr carried = power_of_two(rest_half, 6) * power_of_two(rest - rest_half, 6);
    shifted = shifted + (x < 0.0).cast(DType::I64) * carried;
  }
  return {shifted.cast(dtype)};
}

Values isinf_as_comparison(OpBuilder& b, Operation& op) {
  const Expr x = Expr(b, op.operand(0)).apply("abs");
  if (!is_float(x.dtype())) return {x < x};
  return {x.with("greater_equal", {x.constant(kInfinity)})};
}

Values isfinite_as_comparison(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {is_float(x.dtype()) ? x.apply("abs") < kInfinity : equal(x, x)};
}

Values isnan_as_comparison(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {x.with("not_equal", {x})};
}

Values lerp_as_sum(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  return {x + Expr(b, op.operand(2)) * (Expr(b, op.operand(1)) - x)};
}

Values increment_as_sum(OpBuilder& b, Operation& op) {
  return {argument(b, op) + number(op, "value")};
}

Values add_n_as_sums(OpBuilder& b, Operation& op) {
  const std::vector<Value*> terms = b.split(op.operand(0));
  if (terms.empty()) refuse("it adds no tensors");
  Expr total(b, terms[0]);
  for (std::size_t i = 1; i < terms.size(); ++i) {
    total = total + Expr(b, terms[i]);
  }
  return {total};
}

Values affine_channel_as_product(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const std::int64_t axis = op.attr("data_layout").as_string() == "NCHW" ? 1 : -1;
  return {x * Expr(b, op.operand(1)).along(axis, x.rank()) +
          Expr(b, op.operand(2)).along(axis, x.rank())};
}

Values label_smooth_as_sum(OpBuilder& b, Operation& op) {
  const Expr x = argument(b, op);
  const double share = number(op, "epsilon");
  const Expr prior = op.operand(1) ? Expr(b, op.operand(1)).reshape(Ints{-1})
                                   : x.constant(1) / x.size(-1).cast(x.dtype());
  return {x * (1 - share) + prior * share};
}

}  // namespace

HookTable<Decomposition> pointwise_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"silu_as_product", silu_as_product},
      {"swiglu_as_product", swiglu_as_product},
      {"mish_as_product", mish_as_product},
      {"softplus_as_logarithm", softplus_as_logarithm},
      {"logsigmoid_as_logarithm", logsigmoid_as_logarithm},
      {"elu_as_sum", elu_as_sum},
      {"celu_as_sum", celu_as_sum},
      {"prelu_as_sum", prelu_as_sum},
      {"hardtanh_as_clip", hardtanh_as_clip},
      {"hardshrink_as_choice", hardshrink_as_choice},
      {"softshrink_as_difference", softshrink_as_difference},
      {"thresholded_relu_as_choice", thresholded_relu_as_choice},
      {"rrelu_as_leaky_relu", rrelu_as_leaky_relu},
      {"softsign_as_quotient", softsign_as_quotient},
      {"tanh_shrink_as_difference", tanh_shrink_as_difference},
      {"stanh_as_tanh", stanh_as_tanh},
      {"logit_as_logarithm", logit_as_logarithm},
      {"square_as_product", square_as_product},
      {"reciprocal_as_quotient", reciprocal_as_quotient},
      {"log_in_other_base", log_in_other_base},
      {"log1p_as_logarithm", log1p_as_logarithm},
      {"expm1_as_exponential", expm1_as_exponential},
      {"sinh_as_exponentials", sinh_as_exponentials},
      {"cosh_as_exponentials", cosh_as_exponentials},
      {"tan_as_quotient", tan_as_quotient},
      {"sign_as_comparisons", sign_as_comparisons},
      {"ceil_as_floor", ceil_as_floor},
      {"trunc_as_floor", trunc_as_floor},
      {"copysign_as_product", copysign_as_product},
      {"shift_as_arithmetic", shift_as_arithmetic},
      {"isinf_as_comparison", isinf_as_comparison},
      {"isfinite_as_comparison", isfinite_as_comparison},
      {"isnan_as_comparison", isnan_as_comparison},
      {"lerp_as_sum", lerp_as_sum},
      {"increment_as_sum", increment_as_sum},
      {"add_n_as_sums", add_n_as_sums},
      {"affine_channel_as_product", affine_channel_as_product},
      {"label_smooth_as_sum", label_smooth_as_sum},
  });
  return kHooks;
}

}  // namespace pirkit
