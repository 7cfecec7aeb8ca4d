#include "convert/onnx/special_functions.h"

#include <array>
#include <cmath>
#include <numbers>

#include "convert/onnx/vocabulary.h"

namespace pirkit::onnx {
namespace {

using Reals = std::vector<double>;
using std::numbers::pi;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kTwoOverRootPi = 2 * std::numbers::inv_sqrtpi;

/// The asymptotic series of the gamma functions are exact to float64 from here on.
constexpr int kGammaShift = 12;
constexpr std::array kBernoulli = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6};  // B2, B4 and so on.

/// The sum of `coefficients[n] * x^n`, in a few nodes whatever their number.
Term power_series(Term x, const Reals& coefficients) {
  const Term powers = pow(unsqueeze(x, {-1}), axes_between(0, std::ssize(coefficients)));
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
Term steps_from(Term x) {
  return unsqueeze(x, {-1}) + axes_between(0, kGammaShift);
}

/// pi times the distance from the nearest integer, which is exactly 0 at the poles.
Term angle_from_pole(Term x) {
  return (x - apply("Round", x)) * pi;
}

}  // namespace

Term as_real(Term x) {
  return is_float(x.dtype()) ? x : cast(x, DType::F32);
}

Term log1p(Term x) {
  // The second factor makes up for what rounding the sum has lost.
  const Term sum = x + 1;
  const Term kept = sum - 1;
  return where(kept == 0, x, log(sum) * where(kept == x, 1, x / kept));
}

Term expm1(Term x) {
  const Term half = apply("Tanh", x * 0.5);
  return where(abs(x) < 0.5, half * 2 / (1 - half), exp(x) - 1);
}

Term is_negative(Term x) {
  return is_float(x.dtype()) ? x < 0 || 1 / x < 0 : x < 0;
}

Term atan2(Term y, Term x) {
  const Term rise = abs(y);
  const Term run = abs(x);
  const Term acute =
      where(rise == 0 && run == run, 0, apply("Atan", where(rise == run, 1, rise / run)));
  const Term angle = where(is_negative(x), pi - acute, acute);
  return where(is_negative(y), -angle, angle);
}

Term erf_float64(Term x) {
  // Past 6 it is 1 to float64. This series has no cancellation.
  x = clip(x, -6, 6);
  const Term square = x * x;
  const Reals coefficients = coefficients_by_ratio(110, [](double n) { return 2 / (2 * n + 1); });
  return clip(x * exp(-square) * power_series(square, coefficients) * kTwoOverRootPi, -1, 1);
}

Term erfinv_float64(Term x) {
  // Winitzki's formula is right to three digits, and each of Halley's steps triples them.
  constexpr double kShape = 0.147;
  const Term logarithm = log1p(-(x * x));
  const Term middle = logarithm * 0.5 + 2 / (pi * kShape);
  Term root = apply("Sign", x) * sqrt(abs(sqrt(middle * middle - logarithm / kShape) - middle));
  for (int step = 0; step < 3; ++step) {
    const Term excess = (erf_float64(root) - x) * exp(root * root) / kTwoOverRootPi;
    root = root - excess / (1 + root * excess);
  }
  // Paddle gives the infinities outside the domain too.
  return where(abs(x) >= 1, x * kInfinity, root);
}

Term lgamma_float64(Term x) {
  Reals coefficients;
  for (const double bernoulli : kBernoulli) {
    const double n = 2.0 * static_cast<double>(coefficients.size() + 1);
    coefficients.push_back(bernoulli / (n * (n - 1)));
  }
  const Term positive = where(x > 0, x, 1 - x);
  const Term far = positive + kGammaShift;
  const Term stirling = (far - 0.5) * log(far) - far + std::log(2 * pi) / 2 +
                        power_series(1 / (far * far), coefficients) / far;
  const Term value = stirling - reduce_sum(log(steps_from(positive)), {-1});
  const Term reflected = log(pi / abs(apply("Sin", angle_from_pole(x)))) - value;
  return where(apply("IsInf", x), kInfinity, where(x > 0, value, reflected));
}

Term digamma_float64(Term x) {
  Reals coefficients = {0};
  for (const double bernoulli : kBernoulli) {
    coefficients.push_back(bernoulli / (2.0 * static_cast<double>(coefficients.size())));
  }
  const Term positive = where(x > 0, x, 1 - x);
  const Term far = positive + kGammaShift;
  const Term value = log(far) - 0.5 / far - power_series(1 / (far * far), coefficients) -
                     reduce_sum(1 / steps_from(positive), {-1});
  const Term angle = angle_from_pole(x);
  const Term reflected = where(angle == 0, std::nan(""), value - pi / apply("Tan", angle));
  return where(x > 0, value, where(x == 0, -1 / x, reflected));
}

Term scaled_bessel_float64(Term x, int order) {
  constexpr double kAsymptoticFrom = 20;
  const Term size = abs(x);
  const Term near = minimum(size, kAsymptoticFrom);
  const Reals rising = coefficients_by_ratio(40, [&](double n) { return 1 / (n * (n + order)); });
  const Term series = power_series(near * near / 4, rising) * pow(near / 2, order) * exp(-near);

  const Term far = maximum(size, kAsymptoticFrom);
  const Reals falling = coefficients_by_ratio(
      30, [&](double n) { return ((2 * n - 1) * (2 * n - 1) - 4 * order) / (8 * n); });
  const Term asymptote = power_series(1 / far, falling) / sqrt(far * (2 * pi));
  const Term value = where(size < kAsymptoticFrom, series, asymptote);
  return order == 0 ? value : value * apply("Sign", x);
}

}  // namespace pirkit::onnx
