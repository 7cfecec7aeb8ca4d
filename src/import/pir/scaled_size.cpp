#include "import/pir/scaled_size.h"

#include <algorithm>
#include <cmath>

namespace pirkit::versions {
namespace {

constexpr int kLargestTerm = 10000;
constexpr int kSizeBits = 30;

struct Fraction {
  double numerator;
  double denominator;
};

std::optional<Fraction> fraction_for(double scale) {
  for (int denominator = 1; denominator <= kLargestTerm; ++denominator) {
    const double numerator = std::round(scale * denominator);
    if (numerator > kLargestTerm) break;
    if (numerator / denominator == scale) return Fraction{numerator, 1.0 * denominator};
  }
  return std::nullopt;
}

/// 1 if the f64 product is just below `whole`, the exact product with the fraction; else 0. The f64
/// scale is a little below the fraction, so the product loses `shortfall` for each multiple of the
/// numerator. Rounding hides a loss of up to half a unit in the last place, and that unit doubles
/// with each power of two. So each power of two has its own range of results that fall short.
Expr falls_short(Expr whole, double numerator, double shortfall) {
  std::vector<double> lows;
  std::vector<double> highs;
  for (int bit = 0; bit < kSizeBits; ++bit) {
    const double made_up = std::floor(std::ldexp(1, bit - 53) / shortfall) * numerator;
    highs.push_back(std::ldexp(2, bit));
    lows.push_back(std::clamp(made_up, highs.back() / 2, highs.back()));
  }
  const auto exceeded = [&](const std::vector<double>& bounds) {
    return to_index(whole.builder().constant(bounds, DType::I32) < whole);
  };
  const Expr above_lows = exceeded(lows);
  return reduce_max(above_lows - exceeded(highs), {0});
}

}  // namespace

std::optional<Expr> scaled_size(Expr size, double scale) {
  const std::optional<Fraction> fraction = fraction_for(scale);
  if (!fraction) return std::nullopt;
  const auto [numerator, denominator] = *fraction;
  const Expr multiples = floor_div(size, denominator);
  const Expr rest = size - multiples * denominator;
  const Expr whole = multiples * numerator + floor_div(rest * numerator, denominator);
  const double shortfall = -std::fma(scale, denominator, -numerator);
  if (shortfall <= 0) return whole;
  const Expr is_exact = 1.0 - minimum(rest, 1);
  return whole - is_exact * falls_short(whole, numerator, shortfall);
}

Expr sizes_scaled_exactly(Expr sizes, Expr scales) {
  const Expr lengths = cast(sizes, scales.dtype());
  const Expr rounded = floor(lengths * scales);
  // Eight bits of the scale at a time, so that each product is exact even as an f32.
  Expr excess = rounded;
  Expr rest = scales;
  for (const double unit : {0x1p-8, 0x1p-16}) {
    const Expr part = floor(rest * (1 / unit)) * unit;
    excess = excess - lengths * part;
    rest = rest - part;
  }
  const Expr was_rounded_up = to_index(excess > lengths * rest);
  return to_index(rounded) - was_rounded_up;
}

}  // namespace pirkit::versions
