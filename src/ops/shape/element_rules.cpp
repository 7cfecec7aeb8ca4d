// Arithmetic on the elements of small tensors, exactly as Paddle's kernels do it or not at all.

#include <cmath>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

using Operands = ListRef<Element>;

/// A float tensor may hold a symbolic size that was cast to float. Integer arithmetic does not
/// apply to it, so the dtype decides which arithmetic is used.
bool is_float_op(const ShapeQuery& query) {
  return is_float(query.tensor(0).dtype) || (query.has(1) && is_float(query.tensor(1).dtype));
}

template <class Real>
Element on_reals(const Element& left, const Element& right, Real function) {
  const std::optional<double> a = as_real(left);
  const std::optional<double> b = as_real(right);
  return a && b ? Element(function(*a, *b)) : Element();
}

template <class Function>
Element arithmetic(const ShapeQuery& query, Operands x, Function function) {
  if (is_float_op(query)) return on_reals(x[0], x[1], function);
  return function(as_integer(x[0]), as_integer(x[1]));
}

Element add(const ShapeQuery& query, Operands x) {
  return arithmetic(query, x, std::plus());
}

Element subtract(const ShapeQuery& query, Operands x) {
  return arithmetic(query, x, std::minus());
}

Element multiply(const ShapeQuery& query, Operands x) {
  return arithmetic(query, x, std::multiplies());
}

Element floor_divide(const ShapeQuery& query, Operands x) {
  return is_float_op(query) ? Dim() : floor_div(as_integer(x[0]), as_integer(x[1]));
}

Element divide(const ShapeQuery& query, Operands x) {
  if (is_float_op(query)) {
    return x[1] == Element(0.0) ? Dim() : on_reals(x[0], x[1], std::divides());
  }
  // The kernel truncates. That is the same as floor division if neither operand is negative.
  const bool has_no_sign =
      surely_at_most(0, as_integer(x[0])) && surely_at_most(0, as_integer(x[1]));
  return has_no_sign ? floor_divide(query, x) : Dim();
}

Element remainder(const ShapeQuery& query, Operands x) {
  const Dim quotient = as_integer(floor_divide(query, x));
  return quotient.is_known() ? as_integer(x[0]) - as_integer(x[1]) * quotient : Dim();
}

/// Whether `left <= right`, or `left < right`, as a bool element.
Dim ordered(const Element& left, const Element& right, bool is_strict) {
  const std::optional<double> a = as_real(left);
  const std::optional<double> b = as_real(right);
  if (a && b) return (is_strict ? *a < *b : *a <= *b) ? 1 : 0;
  const Dim least = as_integer(left) + (is_strict ? 1 : 0);
  if (surely_at_most(least, as_integer(right))) return 1;
  return surely_at_most(as_integer(right) + 1, least) ? 0 : Dim();
}

Element less_than(const ShapeQuery&, Operands x) {
  return ordered(x[0], x[1], true);
}

Element less_equal(const ShapeQuery&, Operands x) {
  return ordered(x[0], x[1], false);
}

Element greater_than(const ShapeQuery&, Operands x) {
  return ordered(x[1], x[0], true);
}

Element greater_equal(const ShapeQuery&, Operands x) {
  return ordered(x[1], x[0], false);
}

Element equal(const ShapeQuery& query, Operands x) {
  const Dim both = ordered(x[0], x[1], false) * ordered(x[1], x[0], false);
  // The kernel treats floats that are very near each other as equal.
  const bool is_whole = as_integer(x[0]).is_known() && as_integer(x[1]).is_known();
  return both == 1 || is_whole || !is_float_op(query) ? both : Dim();
}

Element not_equal(const ShapeQuery& query, Operands x) {
  return 1 - as_integer(equal(query, x));
}

/// Unknown if the result depends on a NaN or on the sign of a zero.
Element extreme_real(const Element& first, const Element& second, bool is_maximum) {
  if (ordered(first, second, true) == 1) return is_maximum ? second : first;
  if (ordered(second, first, true) == 1) return is_maximum ? first : second;
  return surely_equal(first, second) ? first : Element();
}

Element maximum(const ShapeQuery& query, Operands x) {
  if (is_float_op(query)) return extreme_real(x[0], x[1], true);
  return max(as_integer(x[0]), as_integer(x[1]));
}

Element minimum(const ShapeQuery& query, Operands x) {
  if (is_float_op(query)) return extreme_real(x[0], x[1], false);
  return min(as_integer(x[0]), as_integer(x[1]));
}

Element clip(const ShapeQuery& query, Operands x) {
  const DType dtype = query.tensor(0).dtype;
  const Element low = cast_element(query.element("min"), dtype);
  const Element high = cast_element(query.element("max"), dtype);
  return minimum(query, {maximum(query, {x[0], low}), high});
}

Dim truth(const Element& element) {
  return as_integer(cast_element(element, DType::Bool));
}

Element logical_not(const ShapeQuery&, Operands x) {
  return 1 - truth(x[0]);
}

Element logical_and(const ShapeQuery&, Operands x) {
  return truth(x[0]) * truth(x[1]);
}

Element logical_or(const ShapeQuery&, Operands x) {
  return 1 - (1 - truth(x[0])) * (1 - truth(x[1]));
}

Element logical_xor(const ShapeQuery&, Operands x) {
  return truth(x[0]) - truth(x[1]);  // The cast of the result to bool turns -1 into true.
}

Element where(const ShapeQuery&, Operands x) {
  if (!truth(x[2]).is_known()) return {};
  return truth(x[2]) == 1 ? x[0] : x[1];
}

/// A scalar setting in the operand's dtype. Releases differ on fractions applied to integers.
Element setting(const ShapeQuery& query, Field field) {
  const DType dtype = query.tensor(0).dtype;
  return cast_element(is_float(dtype) ? query.element(field) : query.integer(field), dtype);
}

Element scale(const ShapeQuery& query, Operands x) {
  const DType dtype = query.tensor(0).dtype;
  const Element factor = setting(query, "scale");
  const Element bias = setting(query, "bias");
  if (query.flag("bias_after_scale")) {
    return add(query, {cast_element(multiply(query, {x[0], factor}), dtype), bias});
  }
  return multiply(query, {cast_element(add(query, {x[0], bias}), dtype), factor});
}

Element increment(const ShapeQuery& query, Operands x) {
  return add(query, {x[0], setting(query, "value")});
}

Element abs(const ShapeQuery&, Operands x) {
  if (const double* real = std::get_if<double>(x.data())) return std::abs(*real);
  return max(as_integer(x[0]), as_integer(x[0]) * -1);
}

Element floor(const ShapeQuery&, Operands x) {
  const double* real = std::get_if<double>(x.data());
  return real ? std::floor(*real) : x[0];
}

Element ceil(const ShapeQuery&, Operands x) {
  const double* real = std::get_if<double>(x.data());
  return real ? std::ceil(*real) : x[0];
}

Element sqrt(const ShapeQuery&, Operands x) {
  const double* real = std::get_if<double>(x.data());
  return real && *real >= 0 ? Element(std::sqrt(*real)) : Element();
}

}  // namespace

std::array<HookTable<ElementRule>, 3> element_rules() {
  HookTable<ElementRule> unary = {
      {"abs", abs},     {"ceil", ceil},           {"clip", clip},
      {"floor", floor}, {"increment", increment}, {"logical_not", logical_not},
      {"scale", scale}, {"sqrt", sqrt},
  };
  HookTable<ElementRule> binary = {
      {"add", add},
      {"divide", divide},
      {"equal", equal},
      {"floor_divide", floor_divide},
      {"greater_equal", greater_equal},
      {"greater_than", greater_than},
      {"less_equal", less_equal},
      {"less_than", less_than},
      {"logical_and", logical_and},
      {"logical_or", logical_or},
      {"logical_xor", logical_xor},
      {"maximum", maximum},
      {"minimum", minimum},
      {"multiply", multiply},
      {"not_equal", not_equal},
      {"remainder", remainder},
      {"subtract", subtract},
  };
  HookTable<ElementRule> ternary = {{"where", where}};
  return {std::move(unary), std::move(binary), std::move(ternary)};
}

}  // namespace pirkit
