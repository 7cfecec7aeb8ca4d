// Elementwise arithmetic, comparisons and bit operations.

#include "decompose/math/arithmetic.h"

#include <cmath>
#include <numeric>

namespace pirkit {
namespace {

Exprs decompose_add_n(const OpView& op) {
  const Exprs terms = op.list("inputs");
  if (terms.empty()) refuse("it adds no tensors");
  return {std::accumulate(terms.begin() + 1, terms.end(), terms.front(), std::plus())};
}

Exprs decompose_clip(const OpView& op) {
  const Expr low = clip_bound(op, "min");
  const Expr high = clip_bound(op, "max");
  const Expr raised = low.exists() ? maximum(op["x"], low) : op["x"];
  return {high.exists() ? minimum(raised, high) : raised};
}

Exprs decompose_copysign(const OpView& op) {
  const Expr size = abs(op["x"]);
  const Expr y = op["y"];
  // The sign of a zero shows in its reciprocal.
  const Expr is_negative = is_float(y.dtype()) ? y < 0 || 1 / y < 0 : y < 0;
  return {size * (1 - cast(is_negative, size.dtype()) * 2)};
}

Exprs decompose_trunc_divide(const OpView& op) {
  // Paddle's division of integers truncates as it is.
  const Expr quotient = widened_for_sums(op["x"]) / widened_for_sums(op["y"]);
  return {cast(is_float(quotient.dtype()) ? apply("trunc", quotient) : quotient,
               op.result_type().dtype())};
}

Exprs decompose_finiteness(const OpView& op) {
  const Expr x = op["x"];
  if (!is_float(x.dtype())) return {op.is("isinf") ? x != x : x == x};
  return {op.is("isinf") ? abs(x) >= kInfinity : abs(x) < kInfinity};
}

// Comparisons.

Expr all_of(Expr conditions) {
  return reduce("all", conditions, axes_or_all(conditions, {}));
}

/// Unlike NumPy, Paddle lets an infinite `y` make the tolerance infinite.
Exprs decompose_isclose(const OpView& op) {
  const DType wide = widest_float(op["x"]);
  const Expr x = cast(op["x"], wide);
  const Expr y = cast(op["y"], wide);
  const Expr tolerance = op.scalar("atol", wide) + op.scalar("rtol", wide) * abs(y);
  Expr close = x == y || abs(x - y) <= tolerance;
  if (op.flag("equal_nan")) close = close || (is_nan(x) && is_nan(y));
  return {op.is("allclose") ? all_of(close) : close};
}

Exprs decompose_equal_all(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  if (x.rank() != y.rank()) return {op.builder().constant(false, DType::Bool)};
  return {have_equal_elements(x, y, std::equal_to())};
}

// Bits.

Exprs decompose_bitwise(const OpView& op) {
  const Expr x = op["x"];
  if (op.is("bitwise_not")) return {x.dtype() == DType::Bool ? !x : -1 - x};
  if (x.dtype() != DType::Bool) return {};
  if (op.is("bitwise_xor")) return {apply("logical_xor", {x, op["y"]})};
  return {op.is("bitwise_and") ? x && op["y"] : x || op["y"]};
}

/// 2 to a count from 0 to 32. A table holds the powers, so that none is ever rounded.
Expr power_of_two(Expr count) {
  constexpr int kLargestCount = 32;
  Ints powers;
  for (int i = 0; i <= kLargestCount; ++i) {
    powers.push_back(std::int64_t{1} << i);
  }
  return gather(count.builder().constant(powers, count.dtype()), count);
}

/// A count that is negative or past the width shifts every bit out.
Exprs decompose_shift(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  const auto width = static_cast<std::int64_t>(8 * size_of(dtype));
  const Expr x = cast(op["x"], DType::I64);
  const Expr given = cast(op["y"], DType::I64);
  const Expr count = where(given < 0 || given >= width, width, given);
  // In two steps, since 2 to the 63 is no int64.
  const auto halves = [](Expr whole) {
    const Expr half = floor_div(whole, 2);
    return std::pair{power_of_two(half), power_of_two(whole - half)};
  };
  const auto [first, second] = halves(count);
  if (op.is("bitwise_left_shift")) return {cast(x * first * second, dtype)};

  const auto floored = [](Expr dividend, Expr divisor) {
    return floor_div(dividend - dividend % divisor, divisor);
  };
  const Expr shifted = floored(floored(x, first), second);
  if (op.flag("is_arithmetic")) return {cast(shifted, dtype)};
  // A logical shift reads a negative `x` as unsigned, which adds 2^width before the shift.
  const auto [third, fourth] = halves(width - count);
  return {cast(shifted + cast(x < 0, DType::I64) * third * fourth, dtype)};
}

}  // namespace

Expr clip_bound(const OpView& op, std::string_view name) {
  const DType dtype = op["x"].dtype();
  const std::optional<double> bound = op[name].real();
  const double limit = std::ldexp(1, static_cast<int>(8 * size_of(dtype)) - 1);
  const bool is_out_of_reach = bound && (name == "min" ? *bound <= -limit : *bound >= limit);
  if (is_out_of_reach && (dtype == DType::I32 || dtype == DType::I64)) return {};
  return op.scalar(name, dtype);
}

Expr have_equal_elements(Expr x, Expr y, FunctionRef<Expr(Expr, Expr)> equal) {
  // Only the elements that both have are compared, so that no run fails.
  const Expr count = minimum(numel(x), numel(y));
  const Expr head = narrow(flatten(x), 0, 0, count);
  Expr are_equal = all_of(equal(head, narrow(flatten(y), 0, 0, count)));
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    are_equal = are_equal && dim(x, axis) == dim(y, axis);
  }
  return are_equal;
}

RewriteTable arithmetic_decompositions() {
  return {
      {"add_n", decompose_add_n},           {"clip", decompose_clip},
      {"copysign", decompose_copysign},     {"trunc_divide", decompose_trunc_divide},
      {"finiteness", decompose_finiteness}, {"isclose", decompose_isclose},
      {"equal_all", decompose_equal_all},   {"bitwise", decompose_bitwise},
      {"shift", decompose_shift},
  };
}

}  // namespace pirkit
