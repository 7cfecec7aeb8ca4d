#include "decompose/layers/quantization.h"

#include <algorithm>
#include <cmath>

#include "decompose/math/roundings.h"

namespace pirkit {
namespace {

constexpr float kScaleGuard = 1e-6F;

/// In float32, as Paddle computes it.
double level_of(const Quantizer& quantizer, float x, float scale) {
  const float inverse = 1 / (scale <= kLeastScale ? scale + kScaleGuard : scale);
  const float factor = static_cast<float>(quantizer.top) * inverse;
  if (quantizer.rounding == Rounding::HalfAway) {
    return std::round(factor * std::min(std::max(x, -scale), scale));
  }
  return std::min<double>(std::max<double>(std::nearbyint(factor * x), quantizer.bottom()),
                          quantizer.top);
}

Expr quantize_now(const Quantizer& quantizer, Expr x) {
  const Channels channels(x, quantizer.axis);
  const std::vector<double> scales = quantizer.scale.constant()->to_doubles();
  if (scales.size() < channels.count()) refuse("it has fewer scales than channels");
  std::vector<double> values = x.constant()->to_doubles();
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = level_of(quantizer, static_cast<float>(values[i]),
                         static_cast<float>(scales[channels.of(i)]));
  }
  return x.builder().constant(Tensor::from_doubles(x.dtype(), x.dims(), values));
}

/// The largest magnitude in `x`, or at each position along `axis`, as a vector.
Expr largest_magnitude(Expr x, std::optional<std::int64_t> axis) {
  const std::optional<Tensor> weight = x.constant();
  if (!weight) {
    const Ints others = other_axes(x, axis ? Ints{x.axis(*axis)} : Ints{});
    return flatten(reduce_max(abs(x), others));
  }
  const Channels channels(x, axis);
  const std::vector<double> values = weight->to_doubles();
  std::vector<double> largest(channels.count(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    largest[channels.of(i)] = std::max(largest[channels.of(i)], std::abs(values[i]));
  }
  return x.builder().constant(largest, x.dtype());
}

/// The arithmetic is in the order of Paddle's kernel, since the last bit decides which way a value
/// near a half is rounded.
Exprs decompose_quantize(const OpView& op) {
  const Quantizer quantizer = Quantizer::of(op);
  const Expr x = op["x"];
  const Expr scale = quantizer.scale_for(x);
  const Expr factor =
      1 / (scale + cast(scale <= kLeastScale, x.dtype()) * kScaleGuard) * quantizer.top;
  if (quantizer.rounding == Rounding::HalfAway)
    return {round_half_away(clip(x, -scale, scale) * factor)};
  return {clip(apply("round", x * factor), quantizer.bottom(), quantizer.top)};
}

Exprs decompose_dequantize(const OpView& op) {
  const Quantizer quantizer = Quantizer::of(op);
  return {cast(op["x"], quantizer.scale.dtype()) * quantizer.scale_for(op["x"]) / quantizer.top};
}

// The `fake_` ops of older models, and the `_linear` ones of newer models.

// With these as `qmax`, Paddle rounds to an 8-bit float.
constexpr std::int64_t kTopOfE4M3 = 448;
constexpr std::int64_t kTopOfE5M2 = 57344;

double top_level(std::int64_t bits) {
  if (bits < 2 || bits > 24) refuse("it quantises to {} bits", bits);
  return std::exp2(bits - 1) - 1;
}

Rounding rounding_of(const OpView& op) {
  return op.integer("round_type") == 0 ? Rounding::HalfToEven : Rounding::HalfAway;
}

std::optional<std::int64_t> channel_axis(const OpView& op) {
  if (!op.has("quant_axis") || op.integer("quant_axis") < 0) return std::nullopt;
  return op.integer("quant_axis");
}

[[noreturn]] void refuse_training() {
  refuse("it was saved for training, and changes its scale in each run");
}

/// A fake op measures its scale unless it is given one.
Quantizer fake_quantizer(const OpView& op) {
  const bool is_given = op.has("in_scale");
  if (is_given && !op.flag("is_test")) refuse_training();
  if (!is_given && op.has("is_test") && op.flag("is_test")) {
    refuse("it reads its scales from its own result");
  }
  const std::optional<std::int64_t> axis = channel_axis(op);
  return {is_given ? op["in_scale"] : largest_magnitude(op["x"], axis), axis,
          top_level(op.integer("bit_length")), rounding_of(op)};
}

Exprs decompose_fake_quantize(const OpView& op) {
  const Quantizer quantizer = fake_quantizer(op);
  return {quantizer.quantize(op["x"]), quantizer.scale};
}

Exprs decompose_fake_quantize_dequantize(const OpView& op) {
  const Quantizer quantizer = fake_quantizer(op);
  return {quantizer.dequantize(quantizer.quantize(op["x"])), quantizer.scale};
}

/// A second scale is that of the input of the layer whose result `x` is.
Exprs decompose_fake_dequantize_channels(const OpView& op) {
  const Exprs scales = op.list("scales");
  const Ints bits = op.ints("quant_bits");
  if (scales.empty() || scales.size() > 2 || bits.size() < scales.size()) {
    refuse("it has {} scales for {} bit lengths", scales.size(), bits.size());
  }
  Quantizer quantizer = {scales[0], op.integer("quant_axis"), top_level(bits[0])};
  if (scales.size() == 2) {
    quantizer = {scales[0] * scales[1], op.integer("x_num_col_dims"),
                 quantizer.top * top_level(bits[1])};
  }
  return {quantizer.dequantize(op["x"])};
}

/// Paddle ignores the zero point.
Quantizer linear_quantizer(const OpView& op) {
  return {op["scale"], channel_axis(op), op.real("qmax"), rounding_of(op)};
}

Exprs decompose_quantize_linear(const OpView& op) {
  if (op.flag("only_observer")) return {op["x"]};
  const std::int64_t top = op.integer("qmax");
  if (top == kTopOfE4M3 || top == kTopOfE5M2) refuse("it quantises to an 8-bit float");
  Quantizer quantizer = linear_quantizer(op);
  if (!op.flag("is_test")) {
    if (!quantizer.axis) refuse_training();
    quantizer.scale = largest_magnitude(op["x"], quantizer.axis);
  }
  return {quantizer.quantize(op["x"]), Expr(), Expr(), quantizer.scale};
}

Exprs decompose_dequantize_linear(const OpView& op) {
  if (op.flag("only_observer")) return {op["x"]};
  return {linear_quantizer(op).dequantize(op["x"])};
}

}  // namespace

Channels::Channels(Expr x, std::optional<std::int64_t> axis) {
  if (!axis) return;
  count_ = static_cast<std::size_t>(x.size(*axis));
  const Ints inner(x.dims().begin() + x.axis(*axis) + 1, x.dims().end());
  stride_ = static_cast<std::size_t>(element_count(inner).value_or(1));
}

Quantizer Quantizer::of(const OpView& op) {
  const bool rounds_away = op.has("rounds_away") && op.flag("rounds_away");
  const std::int64_t axis = op.integer("axis");
  return {op["scale"], axis < 0 ? std::nullopt : std::optional(axis), op.real("top"),
          rounds_away ? Rounding::HalfAway : Rounding::HalfToEven};
}

Expr Quantizer::scale_for(Expr x) const {
  return axis ? along_axis(scale, *axis, x.rank()) : gather(flatten(scale), 0);
}

Expr Quantizer::quantize(Expr x) const {
  if (x.dtype() == DType::F32 && x.constant() && scale.constant()) return quantize_now(*this, x);
  return apply(
      "pirkit.quantize", {x, scale},
      {{"axis", axis.value_or(-1)}, {"top", top}, {"rounds_away", rounding == Rounding::HalfAway}});
}

Expr Quantizer::dequantize(Expr levels) const {
  return apply("pirkit.dequantize", {levels, scale}, {{"axis", axis.value_or(-1)}, {"top", top}});
}

RewriteTable quantization_decompositions() {
  return {
      {"quantize", decompose_quantize},
      {"dequantize", decompose_dequantize},
      {"fake_quantize", decompose_fake_quantize},
      {"fake_quantize_dequantize", decompose_fake_quantize_dequantize},
      {"fake_dequantize_channels", decompose_fake_dequantize_channels},
      {"quantize_linear", decompose_quantize_linear},
      {"dequantize_linear", decompose_dequantize_linear},
  };
}

}  // namespace pirkit
