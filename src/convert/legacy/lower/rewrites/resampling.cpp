// Interpolation. Each runtime has the common forms; the others become gathers at computed places.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

enum Operand : std::uint8_t { kInput, kOutSize, kSizeList, kScaleTensor };

std::int64_t spatial_rank(const Operation& op) {
  const std::int64_t rank = op.operand(kInput)->rank() - 2;
  if (rank < 1 || rank > 3) refuse("it needs a tensor of rank 3, 4 or 5");
  return rank;
}

/// The last of `out_d`, `out_h` and `out_w`.
std::span<const std::string_view> size_attributes(const Operation& op) {
  static constexpr auto kNames = std::to_array<std::string_view>({"out_d", "out_h", "out_w"});
  return std::span(kNames).last(spatial_rank(op));
}

Value* given_sizes(const Operation& op) {
  return op.operand(kSizeList) ? op.operand(kSizeList) : op.operand(kOutSize);
}

/// The factor of each axis, if they are constants that decide the size.
std::vector<double> constant_factors(const Operation& op) {
  if (given_sizes(op) || op.operand(kScaleTensor)) return {};
  std::vector<double> factors = op.attr("scale").as_doubles();
  const bool are_set = std::ranges::all_of(factors, [](double factor) { return factor > 0; });
  return are_set && std::ssize(factors) == spatial_rank(op) ? factors : std::vector<double>();
}

/// Constant sizes and factors become attributes, and computed sizes a list of int32.
Values plain_interpolation_sizes(OpBuilder& b, Operation& op) {
  Value* sizes = given_sizes(op);
  const std::optional<Tensor> factors = literal_tensor(op.operand(kScaleTensor));
  if (!sizes && factors) {
    std::vector<double> all = factors->to_doubles();
    if (all.size() == 1) all.resize(spatial_rank(op), all[0]);
    return remake(b, op, {op.operand(kInput), nullptr, nullptr, nullptr}, {{"scale", all}});
  }
  if (!sizes) return {};
  const std::optional<Ints> constant = constant_ints(sizes);
  const bool is_scaled = op.operand(kScaleTensor) || !op.attr("scale").as_array().empty();
  if (constant && std::ssize(*constant) == spatial_rank(op) && !is_scaled) {
    std::vector<Setting> settings;
    for (std::size_t i = 0; i < constant->size(); ++i) {
      settings.push_back({size_attributes(op)[i], (*constant)[i]});
    }
    return remake(b, op, {op.operand(kInput), nullptr, nullptr, nullptr}, settings);
  }

  const bool is_list = sizes == op.operand(kSizeList);
  const auto is_narrow = [](const Value* size) { return size->dtype() == DType::I32; };
  if (is_list ? std::ranges::all_of(b.split(sizes), is_narrow) : is_narrow(sizes)) return {};
  std::vector<Value*> operands = op.operands().to_vector();
  operands[is_list ? kSizeList : kOutSize] =
      map_tensors(b, sizes, [](Expr size, std::size_t) { return size.cast(DType::I32); });
  return remake(b, op, operands);
}

/// How one axis is resampled.
struct Sampling {
  Expr size;
  Expr step;  ///< From one element of the result to the next, in those of the input.
};

/// The factor that stands in for the ratio of the sizes, if the op has one.
std::optional<Expr> factor_of(OpBuilder& b, const Operation& op, std::int64_t index) {
  if (op.operand(kSizeList)) return std::nullopt;
  if (Value* tensor = op.operand(kScaleTensor)) {
    const Expr all = Expr(b, tensor).cast(DType::F32).reshape(Ints{-1});
    return (all.dim(0) == 1 ? all : all.slice(0, index, index + 1)).reshape(Ints{});
  }
  const std::vector<double> factors = op.attr("scale").as_doubles();
  if (std::ssize(factors) != spatial_rank(op) || factors[index] <= 0) return std::nullopt;
  return Expr(b, b.scalar(DType::F32, factors[index]));
}

Sampling sampling_of(const Operation& op, Expr x, std::int64_t index) {
  OpBuilder& b = x.builder();
  const Expr length = x.size(index + 2).cast(DType::F32);
  const std::optional<Expr> factor = factor_of(b, op, index);
  Expr size = size_literal(b, op.attr(size_attributes(op)[index]).as_int());
  if (given_sizes(op)) {
    const std::vector<Expr> sizes = numbers_of(b, given_sizes(op));
    if (std::ssize(sizes) != spatial_rank(op)) refuse("it needs a size for each spatial axis");
    size = sizes[index];
  } else if (factor) {
    size = (length * *factor).apply("floor").cast(DType::I32);
  }

  const Expr count = size.cast(DType::F32);
  const Expr one = count.constant(1);
  Expr step = factor ? one / *factor : length / count;
  if (op.attr("align_corners").as_bool()) step = (length - 1.0) / maximum(count - 1.0, one);
  // A result of one element is the first of the input.
  return {size, step * minimum(count - 1.0, one)};
}

Expr resampled(const Operation& op, Expr x, std::int64_t index) {
  const std::int64_t axis = index + 2;
  const auto [size, step] = sampling_of(op, x, index);
  const bool is_aligned = op.attr("align_corners").as_bool();
  const bool is_nearest = op.is("pd_op.nearest_interp");
  if (is_nearest && !is_aligned && !factor_of(x.builder(), op, index)) {
    // In integers, since OpenVINO's quotient of floats can fall short even of 61 / 122.
    return x.gather(axis, floor_divide(iota(size) * x.size(axis), size));
  }
  const Expr counted = iota(size).cast(DType::F32);
  const Expr last = x.size(axis) - 1.0;
  const auto at = [&](Expr whole) { return x.gather(axis, minimum(whole.cast(DType::I32), last)); };
  if (is_nearest) return at((counted * step + (is_aligned ? 0.5 : 0.0)).apply("floor"));

  const bool is_centred = !is_aligned && op.attr("align_mode").as_int() == 0;
  const Expr place = is_centred ? ((counted + 0.5) * step - 0.5).apply("relu") : counted * step;
  const Expr below = place.apply("floor");
  const Expr share = (place - below).cast(x.dtype()).along(axis, x.rank());
  return at(below) * (1.0 - share) + at(below + 1.0) * share;
}

Values interpolation_as_gathers(OpBuilder& b, Operation& op) {
  if (op.is("pd_op.bicubic_interp")) refuse("the runtime computes this form differently");
  Expr x(b, op.operand(kInput));
  for (std::int64_t index = 0; index < spatial_rank(op); ++index) {
    x = resampled(op, x, index);
  }
  return {x};
}

bool are_whole(const std::vector<double>& factors) {
  const auto is_whole = [](double factor) { return factor == std::trunc(factor); };
  return !factors.empty() && std::ranges::all_of(factors, is_whole);
}

/// Paddle takes the first element for a result of size 1, and the runtimes the middle one.
bool shrinks_to_one(const Operation& op) {
  const Ints& dims = op.result()->dims();
  return dims.size() > 2 && std::count(dims.begin() + 2, dims.end(), 1) > 0;
}

/// OpenVINO's nearest neighbour agrees with Paddle's only in enlarging by a whole factor.
Values uneven_nearest_as_gathers(OpBuilder& b, Operation& op) {
  const bool agrees = are_whole(constant_factors(op)) && spatial_rank(op) == 2 &&
                      !op.attr("align_corners").as_bool();
  return agrees ? Values() : interpolation_as_gathers(b, op);
}

Values unusual_interpolation_as_gathers(OpBuilder& b, Operation& op) {
  const bool is_scaled = !op.attr("scale").as_array().empty();
  const bool is_usual = !op.operand(kScaleTensor) && !shrinks_to_one(op) &&
                        (!is_scaled || are_whole(constant_factors(op)));
  return is_usual ? Values() : interpolation_as_gathers(b, op);
}

Values volume_as_gathers(OpBuilder& b, Operation& op) {
  return spatial_rank(op) == 2 ? Values() : interpolation_as_gathers(b, op);
}

}  // namespace

HookTable<Rewrite> resampling_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"plain_interpolation_sizes", plain_interpolation_sizes},
      {"interpolation_as_gathers", interpolation_as_gathers},
      {"uneven_nearest_as_gathers", uneven_nearest_as_gathers},
      {"unusual_interpolation_as_gathers", unusual_interpolation_as_gathers},
      {"volume_as_gathers", volume_as_gathers},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
