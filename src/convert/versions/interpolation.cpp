// Paddle 3.3 changed interpolation in two ways.
//
// A scale is an f64, and was an f32. The result's size is the product in that width, truncated:
// 10 * 0.7f is 7 as an f32, and 6.9999999 as an f64. Given both a scale and a size, every release
// takes the size as it stands and places the samples by the scale, so the size can be spelled out.
//
// Where the linear kernels for one and three dimensions resize an axis to 1, they sample its
// centre, and used to take its first element.

#include "convert/versions/interpolation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/versions/scaled_size.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/interpolation.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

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

/// One op. Its spatial axes are counted from 0.
class Interpolation {
 public:
  Interpolation(Operation& op, Side origin)
      : op_(op),
        origin_(origin),
        b_(op),
        x_(b_, op.operand(0)),
        first_axis_(op.attr("data_format").as_string().ends_with('C') ? 1 : 2),
        given_sizes_(operand(op, "size_tensor") ? operand(op, "size_tensor")
                                                : operand(op, "out_size")) {
    if (x_.rank() < 3 || x_.rank() > 5) refuse("it needs a tensor of rank 3, 4 or 5");
    axes_ = axes_between(0, x_.rank() - 2);
    if (!operand(op, "size_tensor")) read_scales();
  }

  void spell_out_sizes() {
    if (sizes_move()) op_.set_operand(interpolation::kOutSize, sizes());
  }

  void bridge() {
    spell_out_sizes();
    if (picks_move()) return replace_by_gathers();
    for (const std::int64_t axis : axes_) {
      if (may_take_lone_sample(axis)) move_lone_sample(axis);
    }
    std::vector<double> narrow = op_.attr("scale").as_doubles();
    std::ranges::transform(narrow, narrow.begin(), as_f32);
    op_.set_attr("scale", op_.context().array_attribute<double>(narrow));
  }

 private:
  void read_scales() {
    Value* tensor = operand(op_, "scale_tensor");
    const std::optional<Tensor> constant = literal_tensor(tensor);
    if (tensor && !constant) {
      computed_scales_ = tensor;
      return;
    }
    scales_ = constant ? constant->to_doubles() : op_.attr("scale").as_doubles();
    if (constant && scales_.size() == 1) scales_.resize(axes_.size(), scales_[0]);
    scales_.resize(axes_.size());
    if (origin_ == Side::Older) std::ranges::transform(scales_, scales_.begin(), as_f32);
    if (!std::ranges::all_of(scales_, [](double scale) { return scale > 0; })) scales_.clear();
  }

  // What is known ahead of time.

  bool is_scaled() const { return computed_scales_ || !scales_.empty(); }
  std::int64_t length(std::int64_t axis) const { return x_.dim(first_axis_ + axis); }

  /// The result's size, or `kDynamic`.
  std::int64_t known_size(std::int64_t axis) const {
    if (given_sizes_) {
      const Ints given = constant_ints(given_sizes_).value_or(Ints());
      return given.size() == axes_.size() ? given[axis] : kDynamic;
    }
    if (!is_scaled()) {
      const auto names = std::to_array<std::string_view>({"out_d", "out_h", "out_w"});
      return op_.attr(std::span(names).last(axes_.size())[axis]).as_int();
    }
    if (computed_scales_ || length(axis) == kDynamic) return kDynamic;
    const double size = static_cast<double>(length(axis)) * scales_[axis];
    if (size >= 0x1p31) refuse("it gives a size of {}", size);
    return static_cast<std::int64_t>(origin_ == Side::Older ? as_f32(size) : size);
  }

  bool sizes_move() const {
    if (given_sizes_ || !is_scaled()) return false;
    const auto agrees = [&](std::int64_t axis) { return sizes_agree(length(axis), scales_[axis]); };
    return computed_scales_ || !std::ranges::all_of(axes_, agrees);
  }

  bool picks_move() const {
    if (op_.attr("interp_method").as_string() != "nearest" || scales_.empty()) return false;
    const auto agrees = [&](std::int64_t axis) {
      return picks_agree(known_size(axis), scales_[axis]);
    };
    return !op_.attr("align_corners").as_bool() && !std::ranges::all_of(axes_, agrees);
  }

  bool may_take_lone_sample(std::int64_t axis) const {
    const std::string& method = op_.attr("interp_method").as_string();
    if (method != "linear" && method != "trilinear") return false;
    if (op_.attr("align_corners").as_bool() || op_.attr("align_mode").as_int() != 0) return false;
    const bool grows = !given_sizes_ && !scales_.empty() && scales_[axis] >= 1;
    const std::int64_t size = known_size(axis);
    return length(axis) != 1 && !grows && (size == 1 || size == kDynamic);
  }

  // What is computed at run time.

  Expr entry(Expr vector, std::int64_t axis) const {
    return vector.slice(0, axis, axis + 1).reshape(Ints{});
  }

  Expr lengths() {
    return x_.apply("shape64").slice(0, first_axis_, first_axis_ + std::ssize(axes_));
  }

  /// One for each axis, in the width that the op's own release has.
  Expr scales() {
    const DType dtype = origin_ == Side::Older ? DType::F32 : DType::F64;
    const std::int64_t count = std::ssize(axes_);
    if (!computed_scales_) return {b_, b_.constant(Tensor::from_doubles(dtype, {count}, scales_))};
    const Expr given = Expr(b_, computed_scales_).cast(dtype).reshape(Ints{-1});
    return given.slice(0, 0, count).expand({size_literal(b_, count)});
  }

  std::optional<Expr> sizes_in_integers() {
    if (origin_ == Side::Older || scales_.empty()) return std::nullopt;
    std::vector<Expr> parts;
    for (const std::int64_t axis : axes_) {
      const std::optional<Expr> size = scaled_size(x_.size(first_axis_ + axis), scales_[axis]);
      if (!size) return std::nullopt;
      parts.push_back(size->reshape(Ints{1}));
    }
    return concat(parts, 0);
  }

  /// The result's sizes, as i32.
  Expr sizes() {
    Ints known;
    for (const std::int64_t axis : axes_) {
      known.push_back(known_size(axis));
    }
    if (is_static(known)) {
      return {b_, b_.constant(Tensor::from_ints(DType::I32, {std::ssize(known)}, known))};
    }
    if (!given_sizes_) {
      if (const std::optional<Expr> sizes = sizes_in_integers()) return *sizes;
      const Expr factors = scales();
      const bool were_narrow = computed_scales_ && computed_scales_->dtype() == DType::F32;
      if (origin_ == Side::Newer && were_narrow) return sizes_scaled_exactly(lengths(), factors);
      return (lengths().cast(factors.dtype()) * factors).cast(DType::I32);
    }
    if (given_sizes_->type().is<TensorType>()) return Expr(b_, given_sizes_).cast(DType::I32);
    std::vector<Expr> parts;
    for (const Expr size : numbers_of(b_, given_sizes_)) {
      parts.push_back(size.reshape(Ints{1}));
    }
    return concat(parts, 0);
  }

  void check_is_forward() const {
    if (op_.name().str().ends_with("_grad")) refuse("Paddle 3.3 samples other elements for it");
  }

  /// Rearranges the input so that, if the axis is resized to 1, the wanted sample is everywhere
  /// that the other side may look.
  void move_lone_sample(std::int64_t axis) {
    check_is_forward();
    const Expr input(b_, op_.operand(0));
    const std::int64_t at = first_axis_ + axis;
    const Expr size = x_.size(at);
    const Expr is_lone = (entry(sizes(), axis) < 2).cast(DType::I32);
    if (origin_ == Side::Older) {
      const Expr stride = 1 - is_lone;
      return set_input(input.gather(at, iota(size) * stride));
    }
    const Expr step = is_scaled() ? entry(scales(), axis).apply("reciprocal") : size;
    const Expr centre = (step.cast(DType::F32) * 0.5 - 0.5).apply("relu");
    const Expr shift = centre * is_lone.cast(DType::F32);
    const auto shifted = [&](std::string_view rounding) {
      return input.gather(at,
                          minimum(iota(size) + shift.apply(rounding).cast(DType::I32), size - 1));
    };
    const Expr weight = (shift - shift.apply("floor")).cast(input.dtype());
    const Expr before = shifted("floor") * (1 - weight);
    set_input(before + shifted("ceil") * weight);
  }

  void set_input(Value* input) {
    input->set_type(op_.operand(0)->type());
    op_.set_operand(0, input);
  }

  void replace_by_gathers() {
    check_is_forward();
    Value* picked = interpolation::as_gathers(b_, op_, interpolation::Division::Exact);
    picked->set_type(op_.result()->type());
    op_.replace_with({picked});
  }

  Operation& op_;
  Side origin_;
  OpBuilder b_;
  Expr x_;
  std::int64_t first_axis_;
  Ints axes_;
  Value* given_sizes_;
  std::vector<double> scales_;  // If they are constants.
  Value* computed_scales_ = nullptr;
};

}  // namespace

void spell_out_interpolated_sizes(Operation& op, Side origin) {
  Interpolation(op, origin).spell_out_sizes();
}

void bridge_interpolation(Operation& op, Side origin) {
  Interpolation(op, origin).bridge();
}

}  // namespace pirkit::versions
