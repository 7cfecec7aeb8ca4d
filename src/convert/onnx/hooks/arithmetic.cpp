// Elementwise arithmetic, comparisons and bit operations.

#include <array>
#include <bit>
#include <cmath>

#include "convert/onnx/hooks.h"
#include "convert/onnx/special_functions.h"

namespace pirkit::onnx {
namespace {

Term is_nan(Term x) {
  return apply("IsNaN", x);
}

Term all_of(Term conditions) {
  return reduce_sum(cast(!flatten(conditions), DType::I64), {0}) == 0;
}

Results lower_scale_and_shift(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term factor = op.scalar("scale", x.dtype());
  const Term bias = op.scalar("bias", x.dtype());
  return {op.flag("bias_after_scale") ? x * factor + bias : (x + bias) * factor};
}

/// `Term()` for a bound that no integer of this width passes, which is how Paddle omits one.
Term clip_bound(const SourceOp& op, std::string_view name, DType dtype) {
  const std::optional<double> bound = op[name].real();
  const double limit = std::ldexp(1, static_cast<int>(8 * size_of(dtype)) - 1);
  const bool is_out_of_reach = bound && (name == "min" ? *bound <= -limit : *bound >= limit);
  if (is_out_of_reach && (dtype == DType::I32 || dtype == DType::I64)) return {};
  return op.scalar(name, dtype);
}

Results lower_clip(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  return {clip(x, clip_bound(op, "min", x.dtype()), clip_bound(op, "max", x.dtype()))};
}

Results lower_add_all(Graph& g, const SourceOp& op) {
  const Terms terms = op.list("inputs");
  if (terms.empty()) fail_invalid("there is nothing to add");
  return {g.op("Sum", std::vector<Input>(terms.begin(), terms.end()))};
}

Results lower_remainder(Graph& /*g*/, const SourceOp& op) {
  return {op["x"] % op["y"]};
}

Results lower_floor_divide(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term y = op["y"];
  if (!is_float(x.dtype()) && !is_float(y.dtype())) {
    // `floor_div` overflows for a dividend that is within a divisor of the dtype's limit.
    if (y.constant()) return {floor_div(x, y)};
    const Term quotient = x / y;
    return {quotient - cast(quotient * y != x && g.op("Xor", {x < 0, y < 0}), quotient.dtype())};
  }
  // Flooring the rounded quotient would give 10 for 1 // 0.1.
  const Term rest = g.op("Mod", {x, y}, {{"fmod", 1}});
  const Term whole = apply("Round", (x - rest) / y);
  const Term is_above = rest != 0 && g.op("Xor", {rest < 0, y < 0});
  return {where(y == 0, x / y, where(is_above, whole - 1, whole))};
}

Results lower_truncate(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["input"];
  return {is_float(x.dtype()) ? where(x < 0, ceil(x), floor(x)) : x};
}

Results lower_round_to_even(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  if (!is_float(x.dtype())) return {x};
  const double decimals = op.real("decimals");
  const double unit = std::pow(10, std::abs(decimals));
  return {decimals >= 0 ? apply("Round", x * unit) / unit : apply("Round", x / unit) * unit};
}

Results lower_fixed_power(Graph& /*g*/, const SourceOp& op) {
  constexpr int kMostBits = 64;
  const Term x = op["x"];
  const Term exponent = op.scalar("y", x.dtype());
  const std::int64_t times = is_float(x.dtype()) ? 0 : exponent.integer().value_or(0);
  if (times < 1 || times > kMostBits) return {pow(x, exponent)};
  // The runtime's Pow takes integers through a double.
  Term power = x;
  for (std::int64_t i = 1; i < times; ++i) {
    power = power * x;
  }
  return {power};
}

Results lower_extreme_of_numbers(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term y = op["y"];
  const Term takes_x = op.is("fmax") ? x > y : x < y;
  return {where(is_float(y.dtype()) ? takes_x || is_nan(y) : takes_x, x, y)};
}

Results lower_copy_sign(Graph& /*g*/, const SourceOp& op) {
  const Term size = abs(op["x"]);
  return {where(is_negative(op["y"]), -size, size)};
}

Results lower_logit(Graph& /*g*/, const SourceOp& op) {
  const double margin = op.real("eps");
  const Term x = margin == 0 ? op["x"] : maximum(minimum(op["x"], 1 - margin), margin);
  return {log(x / (1 - x))};
}

Results lower_log_one_plus(Graph& /*g*/, const SourceOp& op) {
  return {log1p(as_real(op["x"]))};
}

Results lower_exp_minus_one(Graph& /*g*/, const SourceOp& op) {
  return {expm1(as_real(op["x"]))};
}

Results lower_angle_of_point(Graph& /*g*/, const SourceOp& op) {
  const auto real = [](Term x) { return is_float(x.dtype()) ? x : cast(x, DType::F64); };
  return {atan2(real(op["x"]), real(op["y"]))};
}

Term special_function(const SourceOp& op, Term x) {
  if (op.is("erfinv")) return erfinv_float64(x);
  if (op.is("digamma")) return digamma_float64(x);
  if (op.is("lgamma") || op.is("gammaln")) return lgamma_float64(x);
  const Term scaled = scaled_bessel_float64(x, op.is("i0") || op.is("i0e") ? 0 : 1);
  return op.is("i0e") || op.is("i1e") ? scaled : scaled * exp(abs(x));
}

Results lower_special_function(Graph& /*g*/, const SourceOp& op) {
  const Term x = as_real(op["x"]);
  return {cast(special_function(op, cast(x, DType::F64)), x.dtype())};
}

// Comparisons.

/// Unlike NumPy, Paddle lets an infinite `y` make the tolerance infinite.
Term are_close(const SourceOp& op) {
  const Term x = cast(op["x"], DType::F64);
  const Term y = cast(op["y"], DType::F64);
  const Term tolerance = op.scalar("atol", DType::F64) + op.scalar("rtol", DType::F64) * abs(y);
  const Term close = x == y || abs(x - y) <= tolerance;
  return op.flag("equal_nan") ? close || (is_nan(x) && is_nan(y)) : close;
}

Results lower_is_close(Graph& /*g*/, const SourceOp& op) {
  return {are_close(op)};
}

Results lower_all_close(Graph& /*g*/, const SourceOp& op) {
  return {all_of(are_close(op))};
}

Results lower_all_equal(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term y = op["y"];
  const auto differ = [&] { return Terms{g.constant(false, DType::Bool)}; };
  if (x.rank() != y.rank()) return {differ()};
  return {
      g.branch(all_of(shape_of(x) == shape_of(y)), [&] { return Terms{all_of(x == y)}; }, differ)};
}

// Logic and bits.

Results lower_logical(Graph& g, const SourceOp& op) {
  if (op.is("logical_not")) return {!op["x"]};
  if (op.is("logical_and")) return {op["x"] && op["y"]};
  if (op.is("logical_or")) return {op["x"] || op["y"]};
  return {g.op("Xor", {cast(op["x"], DType::Bool), cast(op["y"], DType::Bool)})};
}

Results lower_bitwise(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::string prefix = x.dtype() == DType::Bool ? "" : "Bitwise";
  if (op.is("bitwise_not")) return {g.op(prefix + "Not", {x})};
  if (op.is("bitwise_and")) return {g.op(prefix + "And", {x, op["y"]})};
  return {g.op(prefix + (op.is("bitwise_or") ? "Or" : "Xor"), {x, op["y"]})};
}

/// Fills with zeros, and gives 0 for a distance outside the width.
Term shifted(Term x, Term distance, std::string_view direction) {
  constexpr std::array kUnsigned = {DType::U8, DType::U16, DType::U32, DType::U64};
  if (!is_integer(x.dtype())) fail_invalid("only integers can be shifted");
  const DType bits = kUnsigned.at(std::countr_zero(size_of(x.dtype())));
  const Term is_within = distance >= 0 && distance < 8 * size_of(bits);
  const Term moved =
      x.graph().op("BitShift", {cast(x, bits), cast(where(is_within, distance, 0), bits)},
                   {{"direction", direction}});
  return where(is_within, cast(moved, x.dtype()), 0);
}

Results lower_shift(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term distance = op["y"];
  if (op.is("bitwise_left_shift")) return {shifted(x, distance, "LEFT")};
  if (!op.flag("is_arithmetic") || x.dtype() == DType::U8) return {shifted(x, distance, "RIGHT")};
  const auto with_sign_of_x = [&](Term bits) { return where(x < 0, -1 - bits, bits); };
  return {with_sign_of_x(shifted(with_sign_of_x(x), distance, "RIGHT"))};
}

}  // namespace

HookTable<Lowering> arithmetic_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"scale_and_shift", lower_scale_and_shift},
      {"clip", lower_clip},
      {"add_all", lower_add_all},
      {"remainder", lower_remainder},
      {"floor_divide", lower_floor_divide},
      {"truncate", lower_truncate},
      {"round_to_even", lower_round_to_even},
      {"fixed_power", lower_fixed_power},
      {"extreme_of_numbers", lower_extreme_of_numbers},
      {"copy_sign", lower_copy_sign},
      {"logit", lower_logit},
      {"log_one_plus", lower_log_one_plus},
      {"exp_minus_one", lower_exp_minus_one},
      {"angle_of_point", lower_angle_of_point},
      {"special_function", lower_special_function},
      {"is_close", lower_is_close},
      {"all_close", lower_all_close},
      {"all_equal", lower_all_equal},
      {"logical", lower_logical},
      {"bitwise", lower_bitwise},
      {"shift", lower_shift},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
