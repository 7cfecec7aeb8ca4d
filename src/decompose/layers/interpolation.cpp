#include "decompose/layers/interpolation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "decompose/layers/windows.h"

namespace pirkit {
namespace {

constexpr double kAntialiasedSharpness = -0.5;

Interpolation::Method method_of(const OpView& op) {
  const std::string& name = op.text("interp_method");
  if (name == "nearest") return Interpolation::Method::Nearest;
  if (name == "bicubic") return Interpolation::Method::Cubic;
  if (!name.ends_with("linear")) fail_invalid("the interpolation method is unknown");
  return Interpolation::Method::Linear;
}

/// The quotient of two sizes, rounded to an f32 as a division would round it. Its last bit decides
/// which neighbour is nearest.
Expr ratio_of(Expr dividend, Expr divisor) {
  const Expr real_divisor = cast(divisor, DType::F32);
  if (dividend.integer() && divisor.integer()) return cast(dividend, DType::F32) / real_divisor;
  // A runtime may multiply by the reciprocal. So an integer division gives the leading bits, and
  // the float division gives only the rest, where its error is below the last bit.
  // It is a long division with two digits, so that sizes below 2^25 stay within 32 bits.
  constexpr int kBase = 64;
  Expr rest = dividend;
  const auto next_digit = [&] {
    const Expr shifted = rest * kBase;
    const Expr digit = floor_div(shifted, divisor);
    rest = shifted - digit * divisor;
    return cast(digit, DType::F32);
  };
  const Expr first = next_digit();
  const Expr second = next_digit();
  const Expr leading = first * kBase + second;
  return (leading + cast(rest, DType::F32) / real_divisor) * (1.0 / (kBase * kBase));
}

/// For a distance up to 1 if `is_near`, and else from 1 to 2.
Expr cubic_weight(Expr distance, bool is_near, double sharpness = kCubicSharpness) {
  const Expr d = distance;
  if (is_near) return (d * (sharpness + 2) - (sharpness + 3)) * d * d + 1;
  return (((d - 5) * d + 8) * d - 4) * sharpness;
}

Exprs decompose_interpolate(const OpView& op) {
  const Interpolation interpolation(op);
  if (interpolation.method() != Interpolation::Method::Nearest && !is_float(op["x"].dtype())) {
    refuse("it blends integers, and how Paddle rounds them depends on its build");
  }
  return {op.is("interp_antialias") ? interpolation.by_matrices() : interpolation.by_gathers()};
}

}  // namespace

Interpolation::Interpolation(const OpView& op)
    : Interpolation(op, op.operation().program().header().version >= kFirstWithWideScales) {}

Interpolation::Interpolation(const OpView& op, bool has_wide_scales)
    : op_(op),
      image_(op["x"]),
      first_axis_(has_channels_last(op) ? 1 : 2),
      method_(method_of(op)),
      has_wide_scales_(has_wide_scales) {
  if (rank() < 1 || rank() > 3) refuse("it needs a tensor of rank 3, 4 or 5");
  if (op.has("size_tensor")) return;
  if (op.has("scale_tensor") && !op["scale_tensor"].constant()) {
    computed_scales_ = op["scale_tensor"];
    return;
  }
  std::vector<double> scales = op.reals(op.has("scale_tensor") ? "scale_tensor" : "scale");
  scales.resize(rank(), op.has("scale_tensor") && scales.size() == 1 ? scales.front() : 0);
  for (double& scale : scales) {
    if (!has_wide_scales) scale = static_cast<float>(scale);
  }
  if (std::ranges::all_of(scales, [](double scale) { return scale > 0; })) fixed_scales_ = scales;
}

bool Interpolation::aligns_centres() const {
  const bool is_centred =
      method_ == Method::Cubic || (method_ == Method::Linear && op_.integer("align_mode") == 0);
  return is_centred && !aligns_corners();
}

bool Interpolation::centres_lone_sample() const {
  return has_wide_scales_ && aligns_centres() && method_ == Method::Linear && rank() != 2;
}

std::span<const std::string_view> Interpolation::size_attributes() const {
  static constexpr auto kNames = std::to_array<std::string_view>({"out_d", "out_h", "out_w"});
  return std::span(kNames).last(rank());
}

bool Interpolation::enlarges_by_whole_factors() const {
  const auto is_whole = [](double factor) { return factor == std::trunc(factor); };
  return is_sized_by_scales() && !fixed_scales_.empty() &&
         std::ranges::all_of(fixed_scales_, is_whole);
}

Expr Interpolation::scale(std::int64_t i) const {
  const DType dtype = has_wide_scales_ ? DType::F64 : DType::F32;
  if (!fixed_scales_.empty()) return op_.builder().constant(fixed_scales_[i], dtype);
  const Expr all = flatten(cast(computed_scales_, dtype));
  return gather(all, minimum(dim(all, 0) - 1, i));
}

Expr Interpolation::size(std::int64_t i) const {
  ExprBuilder& b = op_.builder();
  if (given_sizes().exists()) return gather(b.ints(given_sizes()), i);
  if (!is_scaled())
    return b.index(checked_sizes(op_.ints(size_attributes()[i]), 1, "the output's sizes")[0]);
  if (enlarges_by_whole_factors()) return length(i) * b.index(fixed_scales_[i]);
  const Expr factor = scale(i);
  return to_index(floor(cast(length(i), factor.dtype()) * factor));
}

/// 1 if some size changes, and 0 if none does.
Expr Interpolation::resizes() const {
  const auto changes_any_size = [](double scale) { return scale < 1 || scale >= 2; };
  const bool is_sure = is_sized_by_scales() && std::ranges::any_of(fixed_scales_, changes_any_size);
  Expr change = op_.builder().index(is_sure ? 1 : 0);
  for (std::int64_t i = 0; !is_sure && i < rank(); ++i) {
    const Expr growth = size(i) - length(i);
    change = change + maximum(growth, -growth);
  }
  return cast(minimum(change, 1), DType::F32);
}

/// From one element of the result to the next, in elements of the input.
Expr Interpolation::spacing(std::int64_t i) const {
  if (aligns_corners()) return ratio_of(length(i) - 1, maximum(size(i) - 1, 1));
  if (!is_scaled()) return ratio_of(length(i), maximum(size(i), 1));
  const Expr inverse = fixed_scales_.empty()
                           ? cast(1 / scale(i), DType::F32)
                           : op_.builder().constant(1 / fixed_scales_[i], DType::F32);
  // Paddle copies an input whose sizes all stay, whatever the scales.
  const Expr is_resized = resizes();
  const Expr if_resized = inverse * is_resized;
  return if_resized + (1 - is_resized);
}

Expr Interpolation::sources(std::int64_t i) const {
  const Expr count = size(i);
  const Expr numbers = cast(op_.builder().range(0, count), DType::F32);
  const Expr step = spacing(i);
  if (!aligns_centres()) return numbers * step;
  const Expr ratio = centres_lone_sample() ? step : step * cast(minimum(count - 1, 1), DType::F32);
  return (numbers + 0.5) * ratio - 0.5;
}

Expr Interpolation::gather_axis(Expr x, std::int64_t i) const {
  const Expr last = length(i) - 1;
  const auto at = [&](Expr whole) {
    const Expr index = minimum(to_index(whole), last);
    return gather(x, method_ == Method::Cubic ? maximum(index, 0) : index, axis(i));
  };
  const Expr places = method_ == Method::Linear ? apply("relu", sources(i)) : sources(i);
  if (method_ == Method::Nearest) {
    // Paddle adds 0.5 in f64. In f32 that sum could round up, so this form avoids it.
    return at(floor(aligns_corners() ? (floor(places * 2) + 1) * 0.5 : places));
  }
  const Expr first = floor(places);
  const Expr t = along_axis(cast(places - first, x.dtype()), axis(i), x.rank());
  const auto share = [&](int offset, Expr weight) { return at(first + offset) * weight; };
  const Exprs shares =
      method_ == Method::Linear
          ? Exprs{share(0, 1 - t), share(1, t)}
          : Exprs{share(-1, cubic_weight(t + 1, false)), share(0, cubic_weight(t, true)),
                  share(1, cubic_weight(1 - t, true)), share(2, cubic_weight(2 - t, false))};
  return std::accumulate(shares.begin() + 1, shares.end(), shares.front(), std::plus());
}

/// The last axis goes first. A gather along it is the slowest, so it should see the least data.
Expr Interpolation::by_gathers() const {
  Expr x = image_;
  for (std::int64_t i = rank() - 1; i >= 0; --i) {
    x = gather_axis(x, i);
  }
  return x;
}

/// When the image shrinks, the kernel widens by the same factor.
Expr Interpolation::by_matrices() const {
  if (method_ == Method::Nearest) fail_invalid("nearest interpolation has no antialiasing");
  const auto centres = [&](Expr count) {
    return cast(op_.builder().range(0, count), DType::F32) + 0.5;
  };
  Expr x = image_;
  for (std::int64_t i = rank() - 1; i >= 0; --i) {
    const Expr step =
        aligns_corners() ? spacing(i) * cast(minimum(size(i) - 1, 1), DType::F32) : spacing(i);
    const Expr d =
        abs(unsqueeze(centres(length(i)), {1}) - centres(size(i)) * step) / maximum(step, 1);
    const Expr weights = method_ == Method::Linear
                             ? maximum(1 - d, 0)
                             : where(d < 1, cubic_weight(d, true, kAntialiasedSharpness),
                                     cubic_weight(minimum(d, 2), false, kAntialiasedSharpness));
    const Expr totals = reduce_sum(weights, {0});
    const Expr matrix = cast(weights / where(totals == 0, 1, totals), x.dtype());
    x = swap_axes(matmul(swap_axes(x, axis(i), -1), matrix), axis(i), -1);
  }
  return x;
}

RewriteTable interpolation_decompositions() {
  return {
      {"interpolate", decompose_interpolate},
  };
}

}  // namespace pirkit
