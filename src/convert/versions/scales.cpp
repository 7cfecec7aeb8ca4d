#include "convert/versions/scales.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "pirkit/ir/context.h"
#include "support/format.h"

namespace pirkit::versions {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// Past this, an f32 does not hold every size.
constexpr double kLargestSize = 0x1p24;

double size_by_f32(std::int64_t size, float scale) {
  return std::trunc(static_cast<float>(size) * scale);
}

double size_by_f64(std::int64_t size, double scale) {
  return std::trunc(static_cast<double>(size) * scale);
}

/// Whether nearest-neighbour sampling picks the same `count` elements. Every release steps through
/// its input by an f32.
bool picks_alike(double a, double b, double count) {
  const auto a_step = static_cast<float>(1 / a);
  const auto b_step = static_cast<float>(1 / b);
  for (std::int32_t i = 0; a_step != b_step && i < count; ++i) {
    const auto position = static_cast<float>(i);
    if (std::trunc(a_step * position) != std::trunc(b_step * position)) return false;
  }
  return true;
}

/// The size of the axis that each scale applies to; nothing if the op does not go by its scales.
std::optional<Ints> scaled_sizes(const Operation& op, const std::vector<double>& scales) {
  const auto* format = op.find_attr("data_format").get_if<std::string>();
  const Value* x = op.num_operands() == 4 ? op.operand(0) : nullptr;
  if (!format || !x || !x->type().dense() || x->rank() != std::ssize(scales) + 2)
    return std::nullopt;
  if (op.operand(1) || op.operand(2) || op.operand(3)) return std::nullopt;
  const auto first = x->dims().begin() + (format->ends_with('C') ? 1 : 2);
  return Ints(first, first + std::ssize(scales));
}

bool is_ordinary(double scale, std::int64_t size) {
  return scale > 0 &&
         std::max(scale, 1.0) * std::max(static_cast<double>(size), 1.0) < kLargestSize;
}

/// 0.7 for 0.7f.
double as_typed(float scale) {
  const std::string digits = strformat("{}", scale);
  double typed = scale;
  std::from_chars(digits.data(), digits.data() + digits.size(), typed);
  return typed;
}

double widen(float scale, std::int64_t size) {
  if (size <= 0) {
    // An f32 product mostly rounds up to the whole number that the typed scale would give.
    const double typed = as_typed(scale);
    return typed > scale ? std::nextafter(typed, double{kInfinity}) : scale;
  }
  const double wanted = size_by_f32(size, scale);
  if (size_by_f64(size, scale) == wanted) return scale;
  return std::nextafter(wanted / static_cast<double>(size), double{kInfinity});
}

float narrow(double scale, std::int64_t size, bool is_nearest, bool for_every_release) {
  const auto closest = static_cast<float>(scale);
  if (size <= 0) return closest;
  const auto candidates = {closest, std::nextafter(closest, 0.0F),
                           std::nextafter(closest, kInfinity)};
  // A file that returns to its own version gets its own scale back.
  for (const float candidate : candidates) {
    if (!for_every_release && widen(candidate, size) == scale) return candidate;
  }
  const double wanted = size_by_f64(size, scale);
  for (const float candidate : candidates) {
    if (size_by_f32(size, candidate) != wanted) continue;
    if (for_every_release && size_by_f64(size, candidate) != wanted) continue;
    if (!is_nearest || picks_alike(scale, candidate, wanted)) return candidate;
  }
  refuse("no f32 takes a size of {} to the same {} elements as {} does", size, wanted, scale);
}

std::vector<double> map_scales(const Operation& op, Attribute attribute,
                               FunctionRef<double(double, std::int64_t)> convert) {
  std::vector<double> scales = attribute.as_doubles();
  const std::optional<Ints> sizes = scaled_sizes(op, scales);
  for (std::size_t i = 0; sizes && i < scales.size(); ++i) {
    if (is_ordinary(scales[i], (*sizes)[i])) scales[i] = convert(scales[i], (*sizes)[i]);
  }
  return scales;
}

}  // namespace

Attribute widened_scales(const Operation& op, Attribute scales) {
  const auto convert = [](double scale, std::int64_t size) {
    return widen(static_cast<float>(scale), size);
  };
  return op.context().array_attribute<double>(map_scales(op, scales, convert));
}

Attribute narrowed_scales(const Operation& op, Attribute scales, bool for_every_release) {
  const auto convert = [&](double scale, std::int64_t size) {
    return narrow(scale, size, op.is("pd_op.nearest_interp"), for_every_release);
  };
  return op.context().array_attribute<float>(map_scales(op, scales, convert));
}

}  // namespace pirkit::versions
