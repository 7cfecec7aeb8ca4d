// Integers are computed in 64 bits, and wrap. A float32 operation is done in double and rounded,
// which for one addition, multiplication, division or root gives exactly the float32 result.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ops/fold/evaluation.h"
#include "ops/fold/window.h"
#include "support/format.h"

namespace pirkit {
namespace {

using Int = std::int64_t;
using Reals = std::vector<double>;
using IntFunction = Int (*)(Int, Int);
using RealFunction = double (*)(double, double);

bool is_real(DType dtype) {
  return dtype == DType::F32 || dtype == DType::F64;
}

bool is_whole(DType dtype) {
  return dtype == DType::I32 || dtype == DType::I64;
}

double round_to(DType dtype, double value) {
  return dtype == DType::F32 ? static_cast<float>(value) : value;
}

template <class Operator>
Int wrapping(Int a, Int b) {
  return static_cast<Int>(Operator()(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
}

template <class Operator, class Number>
Number applying(Number a, Number b) {
  return Operator()(a, b);
}

/// One element as a number of `dtype`, as Paddle reads a scalar setting.
Tensor scalar_as(DType dtype, const Tensor& tensor) {
  if (tensor.size() != 1) refuse("the operand is not one number");
  return is_float(tensor.dtype()) ? Tensor::from_doubles(dtype, {}, tensor.to_doubles())
                                  : Tensor::from_ints(dtype, {}, tensor.to_ints());
}

Tensor scalar_as(DType dtype, Attribute number) {
  return number.is_integral() ? Tensor::from_ints(dtype, {}, {number.as_int()})
                              : Tensor::from_doubles(dtype, {}, {number.as_double()});
}

template <class Number>
std::vector<Number> spread(const Tensor& tensor, const Ints& dims,
                           std::vector<Number> (Tensor::*read)() const) {
  if (tensor.size() == 1) return std::vector<Number>(*element_count(dims), (tensor.*read)()[0]);
  return (broadcast_to(tensor, dims).*read)();
}

/// A null function means that this kind of number is not folded.
Tensor combine(const Evaluation& e, const Tensor& x, const Tensor& y, IntFunction on_ints,
               RealFunction on_reals) {
  const DType dtype = x.dtype();
  if (dtype != y.dtype()) refuse("the operands would be promoted");
  if (on_reals && is_real(dtype)) {
    Reals values = spread(x, e.dims, &Tensor::to_doubles);
    std::ranges::transform(values, spread(y, e.dims, &Tensor::to_doubles), values.begin(),
                           on_reals);
    return Tensor::from_doubles(e.dtype, e.dims, values);
  }
  const bool is_logic = dtype == DType::Bool && e.dtype == DType::Bool;
  if (!on_ints || !(is_whole(dtype) || is_logic)) refuse("the dtype is not folded");
  Ints values = spread(x, e.dims, &Tensor::to_ints);
  std::ranges::transform(values, spread(y, e.dims, &Tensor::to_ints), values.begin(), on_ints);
  return Tensor::from_ints(e.dtype, e.dims, values);
}

template <IntFunction OnInts, RealFunction OnReals>
Tensors binary(const Evaluation& e) {
  return {combine(e, e.tensor(0), e.tensor(1), OnInts, OnReals)};
}

template <class Operator>
Tensors arithmetic(const Evaluation& e) {
  return binary<wrapping<Operator>, applying<Operator, double>>(e);
}

template <class Operator>
Tensors predicate(const Evaluation& e) {
  return binary<applying<Operator, Int>, applying<Operator, double>>(e);
}

/// Paddle's CPU kernels treat floats as equal if they differ by less than 1e-8.
template <bool IsEqual>
double equality(double a, double b) {
  if (a != b && std::abs(a - b) < 2e-8) refuse("whether these are equal depends on the device");
  return (a == b) == IsEqual ? 1 : 0;
}

Int truncated_quotient(Int a, Int b) {
  if (b == 0 || b == -1) refuse("the division may trap");
  return a / b;
}

/// The result has the sign of the divisor, as in Python.
Int floored_remainder(Int a, Int b) {
  const Int rest = a - truncated_quotient(a, b) * b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Paddle's releases round a negative quotient differently.
Int floored_quotient(Int a, Int b) {
  if ((a < 0) != (b < 0)) refuse("the quotient is negative");
  return truncated_quotient(a, b);
}

template <class Compare, class Number>
Number extreme(Number a, Number b) {
  if (std::isnan(a) || std::isnan(b)) refuse("Paddle's releases differ on NaN");
  return Compare()(a, b) ? a : b;
}

double power(double base, double exponent) {
  return std::pow(base, exponent);
}

Tensors scale(const Evaluation& e) {
  if (e.dtype == DType::Bool) return {};
  const auto times = [&](const Tensor& x) {
    return combine(e, x, scalar_as(e.dtype, e.small_tensor(1)), wrapping<std::multiplies<>>,
                   applying<std::multiplies<>, double>);
  };
  const auto plus = [&](const Tensor& x) {
    return combine(e, x, scalar_as(e.dtype, e.op.attr("bias")), wrapping<std::plus<>>,
                   applying<std::plus<>, double>);
  };
  const Tensor& x = e.tensor(0);
  return {e.op.attr("bias_after_scale").as_bool() ? plus(times(x)) : times(plus(x))};
}

Tensors constant_power(const Evaluation& e) {
  const Tensor exponent = scalar_as(e.dtype, e.op.attr("y"));
  return {combine(e, e.tensor(0), exponent, nullptr, power)};
}

Tensors clip(const Evaluation& e) {
  if (!is_real(e.dtype)) return {};  // An omitted bound is a float too large for any integer.
  const Tensor raised = combine(e, e.tensor(0), scalar_as(e.dtype, e.small_tensor(1)), nullptr,
                                extreme<std::greater<>, double>);
  return {combine(e, raised, scalar_as(e.dtype, e.small_tensor(2)), nullptr,
                  extreme<std::less<>, double>)};
}

template <double (*Function)(double)>
Tensors unary(const Evaluation& e) {
  if (!is_real(e.small_tensor(0).dtype())) return {};
  Reals values = e.tensor(0).to_doubles();
  std::ranges::transform(values, values.begin(), Function);
  return {Tensor::from_doubles(e.dtype, e.dims, values)};
}

double reciprocal(double x) {
  return 1 / x;
}

double reciprocal_root(double x) {
  return 1 / std::sqrt(x);
}

Tensors logical_not(const Evaluation& e) {
  Reals values = e.small_tensor(0).to_doubles();
  std::ranges::transform(values, values.begin(), std::logical_not<>());
  return {Tensor::from_doubles(DType::Bool, e.dims, values)};
}

/// Refuses if the result is undefined in C++, and so in Paddle, or if going through a double would
/// round it twice.
Tensor cast_exactly(const Tensor& x, DType dtype) {
  if (!is_float(x.dtype()) && !is_float(dtype)) {
    return Tensor::from_ints(dtype, x.dims(), x.to_ints());
  }
  const Reals values = x.to_doubles();
  if (dtype != DType::Bool && is_float(x.dtype()) != is_float(dtype)) {
    const double bound = dtype == DType::I32 ? 0x1p31 : 0x1p53;
    const auto fits = [bound](double value) { return std::abs(value) < bound; };
    if (!std::ranges::all_of(values, fits)) refuse("a value is out of range");
  }
  return Tensor::from_doubles(dtype, x.dims(), values);
}

/// Paddle's CPU and GPU kernels round to 16-bit floats differently, so those casts stay.
Tensors cast(const Evaluation& e) {
  static constexpr std::size_t kPieceBytes = 1 << 15;
  const Tensor& x = e.tensor(0);
  if (!has_literal_form(e.dtype)) return {};
  if (x.size() <= kMostFoldedElements) return {cast_exactly(x, e.dtype)};

  // A large tensor is cast only when it is read, which is too late to refuse. So it is folded only
  // if the cast is defined for every value.
  const bool is_total = is_real(x.dtype()) || x.dtype() == DType::F16 || x.dtype() == DType::BF16 ||
                        (is_integer(x.dtype()) && size_of(x.dtype()) <= 4);
  if (!is_total || !is_real(e.dtype)) return {};
  const auto convert = [x, dtype = e.dtype](FunctionRef<void(Bytes)> consume) {
    x.stream([&](Bytes bytes) {
      for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
        const Bytes piece = bytes.subspan(at, std::min(kPieceBytes, bytes.size() - at));
        const Ints dims = {static_cast<Int>(piece.size() / size_of(x.dtype()))};
        const Tensor part = Tensor::from_bytes(x.dtype(), dims, {piece.begin(), piece.end()});
        consume(cast_exactly(part, dtype).bytes());
      }
    });
  };
  return {Tensor::computed(e.dtype, x.dims(), convert)};
}

/// Of integers only, since the order in which floats are added depends on the device.
Tensors running_sum(const Evaluation& e) {
  const Tensor& x = e.small_tensor(0);
  const bool is_plain = !e.op.attr("flatten").as_bool() && !e.op.attr("exclusive").as_bool() &&
                        !e.op.attr("reverse").as_bool();
  if (!is_plain || !is_integer(e.dtype) || x.dims().empty() || x.size() == 0) return {};
  const std::int64_t axis = normalize_axis(e.integer(1), std::ssize(x.dims()));
  const std::int64_t stride = *element_count(ListRef<std::int64_t>(x.dims()).subspan(axis + 1));
  Ints sums = x.to_ints();
  for (std::int64_t i = 0; i < x.size(); ++i) {
    const std::int64_t index_on_axis = i / stride % x.dims()[axis];
    if (index_on_axis > 0) sums[i] = wrapping<std::plus<>>(sums[i], sums[i - stride]);
  }
  return {Tensor::from_ints(e.dtype, e.dims, sums)};
}

/// A CPU adds up the steps and a GPU multiplies, so floats are folded only where the two agree.
Tensors arange(const Evaluation& e) {
  const Tensor start = scalar_as(e.dtype, e.small_tensor(0));
  const Tensor step = scalar_as(e.dtype, e.small_tensor(2));
  Ints steps(*element_count(e.dims));
  std::iota(steps.begin(), steps.end(), 0);
  const Tensor offsets = combine(e, Tensor::from_ints(e.dtype, e.dims, steps), step,
                                 wrapping<std::multiplies<>>, applying<std::multiplies<>, double>);
  const Tensor range =
      combine(e, offsets, start, wrapping<std::plus<>>, applying<std::plus<>, double>);
  const double distance = step.to_doubles()[0];
  const auto is_off = [&](double a, double b) { return round_to(e.dtype, a + distance) != b; };
  const Reals values = is_real(e.dtype) ? range.to_doubles() : Reals();
  if (std::ranges::adjacent_find(values, is_off) != values.end()) return {};
  return {range};
}

/// Reduces integers to a single element. For floats, the result would depend on the kernel's order
/// of operations.
template <IntFunction Function>
Tensors reduction(const Evaluation& e) {
  const Tensor& x = e.small_tensor(0);
  if (!is_whole(x.dtype()) || x.size() == 0 || element_count(e.dims) != 1 || !is_whole(e.dtype)) {
    return {};
  }
  const Ints values = x.to_ints();
  const Int total = std::accumulate(values.begin() + 1, values.end(), values[0], Function);
  return {Tensor::from_ints(e.dtype, {}, {total})};
}

}  // namespace

HookTable<Evaluator> arithmetic_evaluators() {
  return {
      {"add", arithmetic<std::plus<>>},
      {"subtract", arithmetic<std::minus<>>},
      {"multiply", arithmetic<std::multiplies<>>},
      {"divide", binary<truncated_quotient, applying<std::divides<>, double>>},
      {"floor_divide", binary<floored_quotient, nullptr>},
      {"remainder", binary<floored_remainder, nullptr>},
      {"power", binary<nullptr, power>},
      {"maximum", binary<extreme<std::greater<>, Int>, extreme<std::greater<>, double>>},
      {"minimum", binary<extreme<std::less<>, Int>, extreme<std::less<>, double>>},
      {"equal", binary<applying<std::equal_to<>, Int>, equality<true>>},
      {"not_equal", binary<applying<std::not_equal_to<>, Int>, equality<false>>},
      {"less_than", predicate<std::less<>>},
      {"less_equal", predicate<std::less_equal<>>},
      {"greater_than", predicate<std::greater<>>},
      {"greater_equal", predicate<std::greater_equal<>>},
      {"logical_and", predicate<std::logical_and<>>},
      {"logical_or", predicate<std::logical_or<>>},
      {"logical_not", logical_not},
      {"bitwise_and", binary<applying<std::bit_and<>, Int>, nullptr>},
      {"bitwise_or", binary<applying<std::bit_or<>, Int>, nullptr>},
      {"scale", scale},
      {"constant_power", constant_power},
      {"clip", clip},
      {"abs", unary<std::fabs>},
      {"floor", unary<std::floor>},
      {"ceil", unary<std::ceil>},
      {"sqrt", unary<std::sqrt>},
      {"rsqrt", unary<reciprocal_root>},
      {"reciprocal", unary<reciprocal>},
      {"exp", unary<std::exp>},
      {"log", unary<std::log>},
      {"sin", unary<std::sin>},
      {"cos", unary<std::cos>},
      {"sum", reduction<wrapping<std::plus<>>>},
      {"product", reduction<wrapping<std::multiplies<>>>},
      {"largest", reduction<extreme<std::greater<>, Int>>},
      {"smallest", reduction<extreme<std::less<>, Int>>},
      {"running_sum", running_sum},
      {"cast", cast},
      {"arange", arange},
  };
}

}  // namespace pirkit
