// Transcendental functions, to the working precision of their operands.

#include <array>
#include <cmath>
#include <numbers>

#include "decompose/detection/selection.h"

namespace pirkit {
namespace {

using Reals = std::vector<double>;
using std::numbers::pi;

constexpr double kTwoOverRootPi = 2 * std::numbers::inv_sqrtpi;
/// The asymptotic series of the gamma functions are exact to float64 from here on.
constexpr int kGammaShift = 12;
constexpr std::array kBernoulli = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6};  // B2, B4 and so on.

/// The sum of `coefficients[n] * x^n`, in a few nodes whatever their number.
Expr power_series(Expr x, const Reals& coefficients) {
  const Expr powers = pow(unsqueeze(x, {-1}), axes_between(0, std::ssize(coefficients)));
  return reduce_sum(powers * coefficients, {-1});
}

/// 1, and then each the one before times `ratio(n)`.
Reals coefficients_by_ratio(int count, FunctionRef<double(double)> ratio) {
  Reals coefficients = {1};
  for (int n = 1; n < count; ++n) {
    coefficients.push_back(coefficients.back() * ratio(n));
  }
  return coefficients;
}

/// x, x + 1, ... along a new last axis, up to where the asymptotic series take over.
Expr steps_from(Expr x) {
  return unsqueeze(x, {-1}) + axes_between(0, kGammaShift);
}

/// pi times the distance from the nearest integer, which is exactly 0 at the poles.
Expr angle_from_pole(Expr x) {
  return (x - apply("round", x)) * pi;
}

/// The same sum by Horner's rule, for a few coefficients.
Expr polynomial(Expr x, const Reals& coefficients) {
  Expr sum = x * coefficients.back();
  for (std::size_t n = coefficients.size() - 2; n > 0; --n) {
    sum = (sum + coefficients[n]) * x;
  }
  return sum + coefficients.front();
}

/// Whether the runtime computes `x` with more digits than a float32 has.
bool is_precise(Expr x) {
  return x.dtype() == DType::F64 && widest_float(x) == DType::F64;
}

/// Two halvings bring the angle to pi / 16, where its series is short.
Exprs decompose_atan(const OpView& op) {
  const Expr size = abs(op["x"]);
  Expr tangent = minimum(size, 1 / size);
  for (int i = 0; i < 2; ++i) {
    tangent = tangent / (sqrt(tangent * tangent + 1) + 1);
  }
  const Reals coefficients = coefficients_by_ratio(
      is_precise(size) ? 12 : 6, [](double n) { return (1 - 2 * n) / (1 + 2 * n); });
  const Expr angle = tangent * polynomial(tangent * tangent, coefficients) * 4;
  return {where(size > 1, pi / 2 - angle, angle) * apply("sign", op["x"])};
}

/// Near 0 a series, and beyond it formula 7.1.26 of Abramowitz and Stegun.
Expr erf_float32(Expr x) {
  const Expr square = x * x;
  const Reals series =
      coefficients_by_ratio(8, [](double n) { return (1 - 2 * n) / (n * (2 * n + 1)); });
  const Expr t = 1 / (abs(x) * 0.3275911 + 1);
  const Expr tail =
      t * polynomial(t, {0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429});
  return where(square < 0.5, x * polynomial(square, series) * kTwoOverRootPi,
               (1 - tail * exp(-square)) * apply("sign", x));
}

Expr erf_float64(Expr x) {
  // Past 6 it is 1 to float64. This series has no cancellation.
  x = clip(x, -6, 6);
  const Expr square = x * x;
  const Reals coefficients = coefficients_by_ratio(110, [](double n) { return 2 / (2 * n + 1); });
  return clip(x * exp(-square) * power_series(square, coefficients) * kTwoOverRootPi, -1, 1);
}

Expr erfinv_float64(Expr x) {
  // Winitzki's formula is right to three digits, and each of Halley's steps triples them.
  constexpr double kShape = 0.147;
  const Expr logarithm = apply("log1p", -(x * x));
  const Expr middle = logarithm * 0.5 + 2 / (pi * kShape);
  Expr root = apply("sign", x) * sqrt(abs(sqrt(middle * middle - logarithm / kShape) - middle));
  for (int step = 0; step < 3; ++step) {
    const Expr excess = (erf_float64(root) - x) * exp(root * root) / kTwoOverRootPi;
    root = root - excess / (1 + root * excess);
  }
  // Paddle gives the infinities outside the domain too.
  return where(abs(x) >= 1, x * kInfinity, root);
}

Expr lgamma_float64(Expr x) {
  Reals coefficients;
  for (const double bernoulli : kBernoulli) {
    const double n = 2.0 * static_cast<double>(coefficients.size() + 1);
    coefficients.push_back(bernoulli / (n * (n - 1)));
  }
  const Expr positive = where(x > 0, x, 1 - x);
  const Expr far = positive + kGammaShift;
  const Expr stirling = (far - 0.5) * log(far) - far + std::log(2 * pi) / 2 +
                        power_series(1 / (far * far), coefficients) / far;
  const Expr value = stirling - reduce_sum(log(steps_from(positive)), {-1});
  const Expr reflected = log(pi / abs(apply("sin", angle_from_pole(x)))) - value;
  return where(apply("isinf", x), kInfinity, where(x > 0, value, reflected));
}

Expr digamma_float64(Expr x) {
  Reals coefficients = {0};
  for (const double bernoulli : kBernoulli) {
    coefficients.push_back(bernoulli / (2.0 * static_cast<double>(coefficients.size())));
  }
  const Expr positive = where(x > 0, x, 1 - x);
  const Expr far = positive + kGammaShift;
  const Expr value = log(far) - 0.5 / far - power_series(1 / (far * far), coefficients) -
                     reduce_sum(1 / steps_from(positive), {-1});
  const Expr angle = angle_from_pole(x);
  const Expr reflected = where(angle == 0, kNan, value - pi / apply("tan", angle));
  return where(x > 0, value, where(x == 0, -1 / x, reflected));
}

/// The sum of (x + k)^-s over all k from 0 on, for a positive x, by Euler and Maclaurin.
Expr hurwitz_zeta(double s, Expr x) {
  Reals coefficients;
  double factor = s / 2;
  for (const double bernoulli : kBernoulli) {
    coefficients.push_back(bernoulli * factor);
    const double n = 2.0 * static_cast<double>(coefficients.size());
    factor *= (s + n - 1) * (s + n) / ((n + 1) * (n + 2));
  }
  const Expr far = x + kGammaShift;
  const Expr tail = far / (s - 1) + 0.5 + power_series(1 / (far * far), coefficients) / far;
  return reduce_sum(pow(steps_from(x), -s), {-1}) + tail * pow(far, -s);
}

Expr polygamma_float64(Expr x, std::int64_t order) {
  if (order == 0) return digamma_float64(x);
  const auto s = static_cast<double>(order + 1);
  const double parity = order % 2 == 0 ? -1 : 1;
  // For a negative x, the terms before the first positive one are the start of another such sum.
  const Expr fraction = where(x > 0, x, x - floor(x));
  const Expr negative_terms = hurwitz_zeta(s, 1 - fraction) - hurwitz_zeta(s, 1 - x);
  const Expr sum = hurwitz_zeta(s, fraction) + where(x > 0, 0, negative_terms * parity);
  return sum * (parity * std::tgamma(s));
}

/// The regularised upper incomplete gamma function: from a series while `x` is below `a + 1`, and
/// from a continued fraction beyond.
Expr gammaincc_float64(Expr a, Expr x) {
  // Both take a number of steps that grows with the root of `a`.
  constexpr int kMostSteps = 20000;
  constexpr double kPrecision = 1e-15;
  const Expr is_near = x < a + 1;
  const auto step = [&](Expr trip, const Exprs& carried) {
    const Expr n = cast(trip + 1, DType::F64);
    const Expr term = where(is_near, carried[0] * x / (a + n), 0);
    // Lentz's method, which keeps the ratios of successive numerators and denominators.
    const Expr above = n * (a - n);
    const Expr below = x - a + (n * 2 + 1);
    const Expr numerators = below + above / carried[2];
    const Expr denominators = 1 / (below + above * carried[3]);
    const Expr change = where(is_near, 1, numerators * denominators);
    const Expr goes_on = term > carried[1] * kPrecision || abs(change - 1) > kPrecision;
    return Trip{{term, (carried[1] + term) * change, numerators, denominators},
                count_true(flatten(goes_on)) > 0};
  };
  const Expr first = where(is_near, 1 / a, 1 / (x - a + 1));
  const Expr sum =
      a.builder().loop(kMostSteps, Expr(), {first, first, full_like(a, kInfinity), first}, step)[1];
  const Expr part = sum * exp(a * log(x) - x - lgamma_float64(a));
  const Expr value = where(x == kInfinity || (a == 0 && x > 0), 0, where(is_near, 1 - part, part));
  return where(a < 0 || x < 0, kNan, value);
}

Exprs decompose_gammaincc(const OpView& op) {
  const Exprs both = broadcast_together({in_float64(op["x"]), in_float64(op["y"])});
  return {cast(gammaincc_float64(both[0], both[1]), op["x"].dtype())};
}

/// The modified Bessel function of order 0 or 1, times exp(-|x|).
Expr scaled_bessel_float64(Expr x, int order) {
  constexpr double kAsymptoticFrom = 20;
  const Expr size = abs(x);
  const Expr near = minimum(size, kAsymptoticFrom);
  const Reals rising = coefficients_by_ratio(40, [&](double n) { return 1 / (n * (n + order)); });
  const Expr series = power_series(near * near / 4, rising) * pow(near / 2, order) * exp(-near);

  const Expr far = maximum(size, kAsymptoticFrom);
  const Reals falling = coefficients_by_ratio(
      30, [&](double n) { return ((2 * n - 1) * (2 * n - 1) - 4 * order) / (8 * n); });
  const Expr asymptote = power_series(1 / far, falling) / sqrt(far * (2 * pi));
  const Expr value = where(size < kAsymptoticFrom, series, asymptote);
  return order == 0 ? value : value * apply("sign", x);
}

Exprs decompose_erf(const OpView& op) {
  const Expr x = op["x"];
  return {is_precise(x) ? erf_float64(x) : erf_float32(x)};
}

Expr special_function(const OpView& op, Expr x) {
  if (op.is("erfinv")) return erfinv_float64(x);
  if (op.is("digamma")) return digamma_float64(x);
  if (op.is("polygamma")) return polygamma_float64(x, op.integer("n"));
  if (op.is("lgamma") || op.is("gammaln")) return lgamma_float64(x);
  const Expr scaled = scaled_bessel_float64(x, op.is("i0") || op.is("i0e") ? 0 : 1);
  return op.is("i0e") || op.is("i1e") ? scaled : scaled * exp(abs(x));
}

Exprs decompose_special_function(const OpView& op) {
  return {cast(special_function(op, in_float64(op["x"])), op.result_type().dtype())};
}

}  // namespace

RewriteTable special_functions_decompositions() {
  return {
      {"atan", decompose_atan},
      {"gammaincc", decompose_gammaincc},
      {"erf", decompose_erf},
      {"special_function", decompose_special_function},
  };
}

}  // namespace pirkit
