#include "passes/decompose/interpolation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::interpolation {
namespace {

/// The `scale` attribute, if it has a factor for each axis and nothing overrides it.
std::vector<double> constant_factors(const Operation& op) {
  if (op.operand(kSizeList) || op.operand(kScaleTensor)) return {};
  std::vector<double> factors = op.attr("scale").as_doubles();
  const bool are_set = std::ranges::all_of(factors, [](double factor) { return factor > 0; });
  return are_set && std::ssize(factors) == spatial_rank(op) ? factors : std::vector<double>();
}

/// The quotient of two sizes, rounded to an f32 as a division would round it.
Expr ratio_of(Expr dividend, Expr divisor, Division division) {
  const std::optional<std::int64_t> above = constant_int(dividend);
  const std::optional<std::int64_t> below = constant_int(divisor);
  if (above && below) {
    OpBuilder& b = dividend.builder();
    return {b, b.scalar(DType::F32, static_cast<float>(*above) / static_cast<float>(*below))};
  }
  const Expr real_divisor = divisor.cast(DType::F32);
  if (division == Division::Exact) return dividend.cast(DType::F32) / real_divisor;
  // Integers give the leading bits, so that the error of the float division falls below the last.
  constexpr double kShift = 1 << 12;
  const Expr shifted = dividend * kShift;
  const Expr leading = floor_divide(shifted, divisor);
  const Expr rest = (shifted - leading * divisor).cast(DType::F32) / real_divisor;
  return (leading.cast(DType::F32) + rest) * (1 / kShift);
}

class Sampler {
 public:
  Sampler(OpBuilder& b, const Operation& op, Division division)
      : op_(op),
        division_(division),
        input_(b, op.operand(kInput)),
        factors_(constant_factors(op)) {
    for (std::int64_t index = 0; index < spatial_rank(op); ++index) {
      lengths_.push_back(input_.size(axis_of(index)));
    }
    read_sizes();
  }

  /// The last axis goes first. A gather along it is the slowest, so it should see the least data.
  Expr sampled() const {
    Expr x = input_;
    for (std::int64_t index = spatial_rank(op_) - 1; index >= 0; --index) {
      x = sampled_along(x, index);
    }
    return x;
  }

 private:
  OpBuilder& builder() const { return input_.builder(); }
  Expr real(double number) const { return {builder(), builder().scalar(DType::F32, number)}; }
  bool aligns_corners() const { return op_.attr("align_corners").as_bool(); }

  std::int64_t axis_of(std::int64_t index) const {
    return index + (op_.attr("data_format").as_string().ends_with('C') ? 1 : 2);
  }

  bool is_scaled() const {
    return !factors_.empty() || (op_.operand(kScaleTensor) && !op_.operand(kSizeList));
  }

  Expr factor(std::int64_t index) const {
    if (!factors_.empty()) return real(factors_[index]);
    const Expr all = Expr(builder(), op_.operand(kScaleTensor)).cast(DType::F32).reshape(Ints{-1});
    return (all.dim(0) == 1 ? all : all.slice(0, index, index + 1)).reshape(Ints{});
  }

  Expr scaled_length(std::int64_t index) const {
    if (enlarges_by_whole_factors(op_)) return lengths_[index] * factors_[index];
    const Expr length = lengths_[index].cast(DType::F32);
    return (length * factor(index)).apply("floor").cast(DType::I32);
  }

  void read_sizes() {
    if (Value* given = given_sizes(op_)) {
      sizes_ = numbers_of(builder(), given);
      if (sizes_.size() != lengths_.size()) refuse("it needs a size for each spatial axis");
      return;
    }
    for (std::int64_t index = 0; index < spatial_rank(op_); ++index) {
      const std::int64_t fixed = op_.attr(size_attributes(op_)[index]).as_int();
      sizes_.push_back(is_scaled() ? scaled_length(index) : size_literal(builder(), fixed));
    }
  }

  /// 1 if some size changes, and 0 if none does.
  Expr resizes() const {
    Expr change = size_literal(builder(), 0);
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      const Expr growth = sizes_[i] - lengths_[i];
      change = change + maximum(growth, -growth);
    }
    return minimum(change, size_literal(builder(), 1)).cast(DType::F32);
  }

  /// From one element of the result to the next, in elements of the input.
  Expr step(std::int64_t index) const {
    const Expr one = size_literal(builder(), 1);
    if (aligns_corners()) {
      const Expr gaps = maximum(sizes_[index] - one, one);
      return ratio_of(lengths_[index] - one, gaps, division_);
    }
    if (!is_scaled()) return ratio_of(lengths_[index], maximum(sizes_[index], one), division_);
    const Expr inverse = factors_.empty() ? factor(index).apply("reciprocal")
                                          : real(static_cast<float>(1 / factors_[index]));
    if (enlarges_by_whole_factors(op_)) return inverse;
    // Paddle copies an input whose sizes all stay, whatever the factors.
    const Expr is_resized = resizes();
    const Expr if_resized = inverse * is_resized;
    return if_resized + (1.0 - is_resized);
  }

  Expr sampled_along(Expr x, std::int64_t index) const {
    const std::int64_t axis = axis_of(index);
    const Expr counted = iota(sizes_[index]).cast(DType::F32);
    const Expr last = lengths_[index] - 1.0;
    const auto at = [&](Expr whole) {
      return x.gather(axis, minimum(whole.cast(DType::I32), last));
    };
    if (op_.attr("interp_method").as_string() == "nearest") {
      const Expr place = counted * step(index);
      // Adding the half would round, where Paddle adds it in f64.
      return at(aligns_corners() ? (((place * 2).apply("floor") + 1) * 0.5).apply("floor")
                                 : place.apply("floor"));
    }

    // A result of one element is the first of the input.
    const Expr is_several =
        minimum(sizes_[index] - 1.0, size_literal(builder(), 1)).cast(DType::F32);
    const Expr distance = step(index) * is_several;
    const bool is_centred = !aligns_corners() && op_.attr("align_mode").as_int() == 0;
    const Expr place =
        is_centred ? ((counted + 0.5) * distance - 0.5).apply("relu") : counted * distance;
    const Expr below = place.apply("floor");
    const Expr share = (place - below).cast(x.dtype()).along(axis, x.rank());
    const Expr first = at(below);
    const Expr from_first = first * (1.0 - share);
    return from_first + at(below + 1.0) * share;
  }

  const Operation& op_;
  Division division_;
  Expr input_;
  std::vector<double> factors_;
  std::vector<Expr> lengths_;  // Of the input.
  std::vector<Expr> sizes_;    // Of the result.
};

}  // namespace

std::int64_t spatial_rank(const Operation& op) {
  const std::int64_t rank = op.operand(kInput)->rank() - 2;
  if (rank < 1 || rank > 3) refuse("it needs a tensor of rank 3, 4 or 5");
  return rank;
}

std::span<const std::string_view> size_attributes(const Operation& op) {
  static constexpr auto kNames = std::to_array<std::string_view>({"out_d", "out_h", "out_w"});
  return std::span(kNames).last(spatial_rank(op));
}

Value* given_sizes(const Operation& op) {
  return op.operand(kSizeList) ? op.operand(kSizeList) : op.operand(kOutSize);
}

bool enlarges_by_whole_factors(const Operation& op) {
  const std::vector<double> factors = constant_factors(op);
  const auto is_whole = [](double factor) { return factor == std::trunc(factor); };
  return !given_sizes(op) && !factors.empty() && std::ranges::all_of(factors, is_whole);
}

Expr as_gathers(OpBuilder& b, const Operation& op, Division division) {
  return Sampler(b, op, division).sampled();
}

}  // namespace pirkit::interpolation
