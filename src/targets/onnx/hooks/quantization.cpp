// QuantizeLinear and DequantizeLinear, where they give what Paddle does.

#include "decompose/layers/quantization.h"

#include <algorithm>
#include <cmath>

#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

constexpr double kTopOfInt8 = 127;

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

/// The ends of the range are applied to the levels, since a node before would prevent the fusion. A
/// Relu is fused only if the levels are unsigned.
Expr quantize_for_fusion(Graph& g, Expr x, float step, const Quantizer& quantizer) {
  const bool is_unsigned = producer(x, {"relu", "relu6"}).has_value();
  const DType dtype = is_unsigned ? DType::U8 : DType::I8;
  Expr levels = g.node("QuantizeLinear", {x, step, x.builder().constant(0, dtype)});
  if (is_unsigned || quantizer.top < kTopOfInt8)
    levels = g.node("Clip", {levels, is_unsigned ? 0 : quantizer.bottom(), quantizer.top});
  return assume(levels, Ints(x.dims()));
}

/// The levels of a `pirkit.quantize` as int8. `Expr()` if QuantizeLinear cannot give them.
Expr quantize_to_int8(Graph& g, const OpView& op) {
  const Quantizer quantizer = Quantizer::of(op);
  const std::optional<double> range = quantizer.scale.real();
  Expr x = op["x"];
  if (x.dtype() != DType::F32 || !range || *range <= kLeastScale || quantizer.axis ||
      quantizer.top > kTopOfInt8)
    return {};
  const float step = dividing_step(*range / quantizer.top, quantizer.rounding);
  if (g.wants_int8()) return quantize_for_fusion(g, x, step, quantizer);
  // Even where int8 ends there too, a Max keeps the layer before from being fused. A Clip does not.
  if (g.quirks().fuses_into_integer_kernels || quantizer.bottom() > -kTopOfInt8 - 1)
    x = maximum(x, quantizer.bottom() * step);
  if (quantizer.top < kTopOfInt8) x = minimum(x, quantizer.top * step);
  return assume(g.node("QuantizeLinear", {x, step, op.builder().constant(0, DType::I8)}),
                Ints(x.dims()));
}

/// `levels` as int8, if they are sure to fit.
Expr as_int8(Graph& g, Expr levels) {
  if (levels.dtype() == DType::I8) return levels;
  if (const std::optional<OpView> source = producer(levels, {"cast", "pirkit.quantize"})) {
    if (!source->is("cast")) return quantize_to_int8(g, *source);
    return source->input().dtype() == DType::I8 ? source->input() : Expr();
  }
  const std::optional<Tensor> tensor = levels.constant();
  if (!tensor) return {};
  const std::vector<double> values = tensor->to_doubles();
  const auto fits = [](double value) {
    return value == std::trunc(value) && value >= -kTopOfInt8 - 1 && value <= kTopOfInt8;
  };
  if (!std::ranges::all_of(values, fits)) return {};
  return levels.builder().constant(Tensor::from_doubles(DType::I8, tensor->dims(), values));
}

Exprs lower_quantize(Graph& g, const OpView& op) {
  const Expr levels = quantize_to_int8(g, op);
  if (!levels.exists()) refuse("its levels are not those of an int8");
  return {cast(levels, DType::F32)};
}

Exprs lower_dequantize(Graph& g, const OpView& op) {
  ExprBuilder& b = op.builder();
  const Quantizer quantizer = Quantizer::of(op);
  const Expr levels = op["x"];
  const std::optional<Tensor> step = step_of(quantizer);
  const Expr bytes = as_int8(g, levels);
  const bool would_fuse = g.quirks().fuses_into_integer_kernels && !g.wants_int8() &&
                          levels.constant() && levels.rank() == 2;
  if (!step || !bytes.exists() || would_fuse || (quantizer.axis && g.opset() < 13)) {
    const Expr stored = bytes.exists() && levels.constant() ? bytes : levels;
    return {cast(stored, quantizer.scale.dtype()) * (quantizer.scale_for(levels) / quantizer.top)};
  }
  std::vector<Setting> settings;
  if (quantizer.axis) settings.push_back({"axis", levels.axis(*quantizer.axis)});
  const bool omits_zero = g.quirks().garbles_zero_points && g.opset() >= 21;
  const Expr zero_point =
      omits_zero ? Expr() : b.constant(Tensor::from_ints(bytes.dtype(), step->dims(), {0}));
  return {g.node("DequantizeLinear", {bytes, b.constant(*step), zero_point}, settings)};
}

}  // namespace

HookTable<Lowering> quantization_lowerings() {
  return {
      {"quantize", lower_quantize},
      {"dequantize", lower_dequantize},
  };
}

}  // namespace pirkit::onnx
