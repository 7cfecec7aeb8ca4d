#include "convert/onnx/hooks/quantizer.h"

#include <algorithm>
#include <cmath>

#include "convert/onnx/hooks/selection.h"
#include "convert/onnx/node.h"

namespace pirkit::onnx {
namespace {

constexpr double kTopOfInt8 = 127;

// Paddle adds the second to a scale that is no larger than the first before it divides by it.
constexpr float kLeastScale = 1e-30F;
constexpr float kScaleGuard = 1e-6F;

/// Tells which position along an axis each element of a constant has.
class Channels {
 public:
  Channels(Term x, std::optional<std::int64_t> axis) {
    if (!axis) return;
    count_ = static_cast<std::size_t>(x.size(*axis));
    const Ints inner(x.dims().begin() + x.axis(*axis) + 1, x.dims().end());
    stride_ = static_cast<std::size_t>(element_count(inner).value_or(1));
  }

  std::size_t count() const { return count_; }
  std::size_t of(std::size_t element) const { return element / stride_ % count_; }

 private:
  std::size_t count_ = 1;
  std::size_t stride_ = 1;
};

double bottom_level(const Quantizer& quantizer) {
  return quantizer.rounding == Rounding::HalfToEven ? -quantizer.top - 1 : -quantizer.top;
}

Term broadcast_scale(const Quantizer& quantizer, Term x) {
  if (quantizer.axis) return along_axis(quantizer.scale, *quantizer.axis, x.rank());
  return gather(flatten(quantizer.scale), 0);
}

/// In float32, as Paddle computes it.
double level_of(const Quantizer& quantizer, float x, float scale) {
  const float inverse = 1 / (scale <= kLeastScale ? scale + kScaleGuard : scale);
  const float factor = static_cast<float>(quantizer.top) * inverse;
  if (quantizer.rounding == Rounding::HalfAway) {
    return std::round(factor * std::min(std::max(x, -scale), scale));
  }
  return std::min<double>(std::max<double>(std::nearbyint(factor * x), bottom_level(quantizer)),
                          quantizer.top);
}

Term quantize_now(const Quantizer& quantizer, Term x) {
  const Channels channels(x, quantizer.axis);
  const std::vector<double> scales = quantizer.scale.constant()->to_doubles();
  if (scales.size() < channels.count()) refuse("it has fewer scales than channels");
  std::vector<double> values = x.constant()->to_doubles();
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = level_of(quantizer, static_cast<float>(values[i]),
                         static_cast<float>(scales[channels.of(i)]));
  }
  return x.graph().constant(Tensor::from_doubles(x.dtype(), x.dims(), values));
}

Term quantize_by_arithmetic(const Quantizer& quantizer, Term x) {
  const Term scale = broadcast_scale(quantizer, x);
  const Term factor = 1 / where(scale <= kLeastScale, scale + kScaleGuard, scale) * quantizer.top;
  if (quantizer.rounding == Rounding::HalfAway) {
    return round_half_away(minimum(maximum(x, -scale), scale) * factor);
  }
  return clip(apply("Round", x * factor), bottom_level(quantizer), quantizer.top);
}

/// The scale of DequantizeLinear, if that can stand for `quantizer`.
std::optional<Tensor> step_of(const Quantizer& quantizer) {
  const std::optional<Tensor> scale = quantizer.scale.constant();
  if (!scale || scale->dtype() != DType::F32 || (!quantizer.axis && scale->size() != 1)) return {};
  std::vector<double> steps = scale->to_doubles();
  for (double& step : steps) {
    step /= quantizer.top;
  }
  return Tensor::from_doubles(DType::F32, quantizer.axis ? Ints{scale->size()} : Ints{}, steps);
}

/// QuantizeLinear takes halves to the even level. With the float just below the true step, it takes
/// them away from zero.
float dividing_step(double step, Rounding rounding) {
  const auto nearest = static_cast<float>(step);
  return rounding == Rounding::HalfToEven || nearest < step ? nearest
                                                            : std::nextafter(nearest, 0.0F);
}

/// `levels` as int8, if they are sure to fit.
Term as_int8(Term levels) {
  if (levels.dtype() == DType::I8) return levels;
  if (const auto widening = Node::behind(levels, {"Cast"})) {
    return widening->input().dtype() == DType::I8 ? widening->input() : Term();
  }
  const std::optional<Tensor> tensor = levels.constant();
  if (!tensor) return {};
  const std::vector<double> values = tensor->to_doubles();
  const auto fits = [](double value) {
    return value == std::trunc(value) && value >= -kTopOfInt8 - 1 && value <= kTopOfInt8;
  };
  if (!std::all_of(values.begin(), values.end(), fits)) return {};
  return levels.graph().constant(Tensor::from_doubles(DType::I8, tensor->dims(), values));
}

}  // namespace

Term Quantizer::quantize(Term x) const {
  if (x.dtype() != DType::F32) return quantize_by_arithmetic(*this, x);
  if (x.constant() && scale.constant()) return quantize_now(*this, x);
  const std::optional<double> range = scale.real();
  if (!range || *range <= kLeastScale || axis || top > kTopOfInt8) {
    return quantize_by_arithmetic(*this, x);
  }
  Graph& g = x.graph();
  const float step = dividing_step(*range / top, rounding);
  // The Max stays even where int8 ends there too. Without it, or with a Clip, ONNX Runtime rounds
  // the bias of the layer before and fuses that layer into an integer kernel with other results.
  Term inside = maximum(x, bottom_level(*this) * step);
  if (top < kTopOfInt8) inside = minimum(inside, top * step);
  return cast(g.op("QuantizeLinear", {inside, step, g.constant(0, DType::I8)}), x.dtype());
}

Term Quantizer::dequantize(Term levels) const {
  Graph& g = levels.graph();
  const std::optional<Tensor> step = step_of(*this);
  const Term bytes = as_int8(levels);
  // ONNX Runtime fuses DequantizeLinear with a MatMul into kernels that round or saturate.
  const bool is_matrix = levels.constant() && levels.rank() == 2;
  if (!step || !bytes.exists() || is_matrix || (axis && g.opset() < 13)) {
    const Term stored = bytes.exists() && levels.constant() ? bytes : levels;
    return cast(stored, scale.dtype()) * (broadcast_scale(*this, levels) / top);
  }

  std::vector<Setting> settings;
  if (axis) settings.push_back({"axis", levels.axis(*axis)});
  // From opset 21 on, ONNX Runtime garbles an int8 zero point that it copies past a pool.
  const Term zero_point =
      g.opset() >= 21 ? Term() : g.constant(Tensor::from_ints(DType::I8, step->dims(), {0}));
  return g.op("DequantizeLinear", {bytes, g.constant(*step), zero_point}, settings);
}

Term largest_magnitude(Term x, std::optional<std::int64_t> axis) {
  const std::optional<Tensor> weight = x.constant();
  if (!weight) {
    Ints others = axes_between(0, x.rank());
    if (axis) others.erase(others.begin() + x.axis(*axis));
    return flatten(reduce_max(abs(x), others));
  }
  const Channels channels(x, axis);
  const std::vector<double> values = weight->to_doubles();
  std::vector<double> largest(channels.count(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    largest[channels.of(i)] = std::max(largest[channels.of(i)], std::abs(values[i]));
  }
  return x.graph().constant(largest, x.dtype());
}

}  // namespace pirkit::onnx
