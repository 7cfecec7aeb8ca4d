// Paddle 3.3 changed interpolation in two ways.
//
// A scale is an f64, and was an f32. The result's size is the product in that width, truncated:
// 10 * 0.7f is 7 as an f32, and 6.9999999 as an f64. Given both a scale and a size, every release
// takes the size as it stands and places the samples by the scale, so the size can be spelled out.
//
// Where the linear kernels for one and three dimensions resize an axis to 1, they sample its
// centre, and used to take its first element.

#include "import/pir/interpolation.h"

#include <algorithm>
#include <cmath>

#include "decompose/layers/interpolation.h"
#include "import/pir/scaled_size.h"

namespace pirkit::versions {
namespace {

/// An f32 holds the product of a multiple of this and any size, for results of up to 2^19.
constexpr double kExactScaleUnit = 0x1p-5;

double as_f32(double value) {
  return static_cast<float>(value);
}

/// Every release steps through its input by an f32.
float step_of(double scale) {
  return static_cast<float>(1 / scale);
}

bool sizes_agree(std::int64_t size, double scale) {
  if (size == kDynamic) return std::fmod(scale, kExactScaleUnit) == 0;
  const auto length = static_cast<double>(size);
  return std::trunc(length * scale) == std::trunc(as_f32(as_f32(length) * as_f32(scale)));
}

/// Whether nearest sampling picks the same `count` elements once the scale is an f32.
bool picks_agree(std::int64_t count, double scale) {
  constexpr std::int64_t kMostTried = 1 << 16;
  const float wide = step_of(scale);
  const float narrow = step_of(as_f32(scale));
  if (wide == narrow) return true;
  if (count == kDynamic || count > kMostTried) return false;
  return std::ranges::all_of(axes_between(0, count), [&](std::int64_t index) {
    const auto position = static_cast<float>(index);
    return std::trunc(wide * position) == std::trunc(narrow * position);
  });
}

Interpolation as_on(Side origin, const OpView& op) {
  return {op, origin == Side::Newer};
}

/// The result's size along spatial axis `i`, in a form that a runtime without f64 gets right too.
Expr scaled_length(const Interpolation& how, std::int64_t i, const OpView& op, Side origin) {
  const bool is_fixed = !how.fixed_scales().empty();
  const std::optional<std::int64_t> length = how.length(i).integer();
  if (is_fixed && length && static_cast<double>(*length) * how.fixed_scales()[i] >= 0x1p31)
    refuse("it gives a size of 2^31 or more");
  if (origin == Side::Older || (is_fixed && length)) return how.size(i);
  if (!is_fixed) {
    if (op["scale_tensor"].dtype() != DType::F32) return how.size(i);
    return sizes_scaled_exactly(how.length(i), how.scale(i));
  }
  const std::optional<Expr> size = scaled_size(how.length(i), how.fixed_scales()[i]);
  return size ? *size : how.size(i);
}

bool picks_move(const Interpolation& how) {
  if (how.method() != Interpolation::Method::Nearest || how.fixed_scales().empty() ||
      how.aligns_corners())
    return false;
  return std::ranges::any_of(axes_between(0, how.rank()), [&](std::int64_t i) {
    return !picks_agree(how.size(i).integer().value_or(kDynamic), how.fixed_scales()[i]);
  });
}

bool may_take_lone_sample(const Interpolation& how, std::int64_t i, bool is_sized_by_scales) {
  if (how.method() != Interpolation::Method::Linear || how.rank() == 2 || !how.aligns_centres())
    return false;
  const bool grows =
      is_sized_by_scales && !how.fixed_scales().empty() && how.fixed_scales()[i] >= 1;
  return how.length(i).integer() != 1 && !grows && how.size(i).integer().value_or(1) == 1;
}

/// If the axis is resized to 1, the two sides of Paddle 3.3 sample different places. This
/// rearranges `input` so that the other side finds the sample that `origin` takes.
Expr with_lone_sample_moved(Expr input, const Interpolation& how, std::int64_t i, Side origin) {
  const std::int64_t axis = how.axis(i);
  const Expr places = positions(input, axis);
  const Expr is_lone = to_index(how.size(i) < 2);
  if (origin == Side::Older) return gather(input, places * (1 - is_lone), axis);
  const Expr step = cast(how.is_scaled() ? 1 / how.scale(i) : how.length(i), DType::F32);
  const Expr centre = maximum(step * 0.5 - 0.5, 0);
  const Expr shift = centre * cast(is_lone, DType::F32);
  const auto shifted = [&](Expr whole) {
    const Expr wanted = places + to_index(whole);
    return gather(input, minimum(wanted, how.length(i) - 1), axis);
  };
  const Expr weight = cast(shift - floor(shift), input.dtype());
  const Expr first = shifted(floor(shift));
  const Expr before = first * (1 - weight);
  return before + shifted(ceil(shift)) * weight;
}

void check_is_forward(const OpView& op) {
  if (op.has("output_grad")) refuse("Paddle 3.3 samples other elements for it");
}

}  // namespace

void spell_out_interpolated_sizes(const OpView& op, Side origin) {
  const Interpolation how = as_on(origin, op);
  const auto agrees = [&](std::int64_t i) {
    return sizes_agree(op["x"].size(how.axis(i)), how.fixed_scales()[i]);
  };
  if (!how.is_sized_by_scales()) return;
  const bool is_fixed = !how.fixed_scales().empty();
  if (is_fixed && std::ranges::all_of(axes_between(0, how.rank()), agrees)) return;
  Exprs sizes;
  for (const std::int64_t i : axes_between(0, how.rank())) {
    sizes.push_back(scaled_length(how, i, op, origin));
  }
  op.set({"out_size", op.builder().ints(sizes)});
}

Exprs bridge_interpolation(const OpView& op, Side origin) {
  const bool is_sized_by_scales = as_on(origin, op).is_sized_by_scales();
  spell_out_interpolated_sizes(op, origin);
  const Interpolation how = as_on(origin, op);
  if (picks_move(how)) {
    check_is_forward(op);
    return {how.by_gathers()};
  }
  for (const std::int64_t i : axes_between(0, how.rank())) {
    if (!may_take_lone_sample(how, i, is_sized_by_scales)) continue;
    check_is_forward(op);
    op.set({"x", assume(with_lone_sample_moved(op["x"], how, i, origin), op["x"].dims())});
  }
  std::vector<double> narrow = op.reals("scale");
  std::ranges::transform(narrow, narrow.begin(), as_f32);
  op.set({"scale", narrow});
  return {};
}

}  // namespace pirkit::versions
