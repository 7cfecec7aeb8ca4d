// The `fake_` quantisation ops of older models, and the `_linear` ones of newer models.

#include <array>
#include <cmath>

#include "convert/onnx/hooks/quantizer.h"

namespace pirkit::onnx {
namespace {

// With these as `qmax`, Paddle rounds to an 8-bit float.
constexpr std::int64_t kTopOfE4M3 = 448;
constexpr std::int64_t kTopOfE5M2 = 57344;

double top_level(std::int64_t bits) {
  if (bits < 2 || bits > 16) refuse("it quantises to {} bits", bits);
  return std::exp2(bits - 1) - 1;
}

Rounding rounding_of(const SourceOp& op) {
  return op.integer("round_type") == 0 ? Rounding::HalfToEven : Rounding::HalfAway;
}

std::optional<std::int64_t> channel_axis(const SourceOp& op) {
  if (!op.has("quant_axis") || op.integer("quant_axis") < 0) return std::nullopt;
  return op.integer("quant_axis");
}

[[noreturn]] void refuse_training() {
  refuse("it was saved for training, and changes its scale in each run");
}

/// A fake op measures its scale unless it is given one.
Quantizer fake_quantizer(const SourceOp& op) {
  const bool is_given = op.has("in_scale");
  if (is_given && !op.flag("is_test")) refuse_training();
  if (!is_given && op.has("is_test") && op.flag("is_test")) {
    refuse("it reads its scales from its own result");
  }
  const std::optional<std::int64_t> axis = channel_axis(op);
  return {is_given ? op["in_scale"] : largest_magnitude(op["x"], axis), axis,
          top_level(op.integer("bit_length")), rounding_of(op)};
}

Results lower_fake_quantize(Graph&, const SourceOp& op) {
  const Quantizer quantizer = fake_quantizer(op);
  return {quantizer.quantize(op["x"]), quantizer.scale};
}

Results lower_fake_quantize_dequantize(Graph&, const SourceOp& op) {
  const Quantizer quantizer = fake_quantizer(op);
  return {quantizer.dequantize(quantizer.quantize(op["x"])), quantizer.scale};
}

Results lower_dequantize_by_range(Graph&, const SourceOp& op) {
  return {Quantizer{op["scale"], std::nullopt, op.real("max_range")}.dequantize(op["x"])};
}

/// A second scale is that of the input of the layer whose result `x` is.
Results lower_fake_dequantize_channels(Graph&, const SourceOp& op) {
  const Terms scales = op.list("scales");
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
Quantizer linear_quantizer(const SourceOp& op) {
  return {op["scale"], channel_axis(op), op.real("qmax"), rounding_of(op)};
}

Results lower_quantize_linear(Graph&, const SourceOp& op) {
  if (op.flag("only_observer")) return {op["x"]};
  const std::int64_t top = op.integer("qmax");
  if (top == kTopOfE4M3 || top == kTopOfE5M2) refuse("it quantises to an 8-bit float");
  Quantizer quantizer = linear_quantizer(op);
  if (!op.flag("is_test")) {
    if (!quantizer.axis) refuse_training();
    quantizer.scale = largest_magnitude(op["x"], quantizer.axis);
  }
  return {quantizer.quantize(op["x"]), Term(), Term(), quantizer.scale};
}

Results lower_dequantize_linear(Graph&, const SourceOp& op) {
  if (op.flag("only_observer")) return {op["x"]};
  return {linear_quantizer(op).dequantize(op["x"])};
}

/// Codes from 0 up look into the dictionary, and those from -128 up into its negation.
Results lower_dequantize_log(Graph&, const SourceOp& op) {
  const Term magnitudes = narrow(flatten(op["dict"]), 0, 0, 128);
  return {gather(concat({magnitudes, -magnitudes}, 0), cast(op["x"], DType::I32))};
}

}  // namespace

HookTable<Lowering> quantization_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"fake_quantize", lower_fake_quantize},
      {"fake_quantize_dequantize", lower_fake_quantize_dequantize},
      {"dequantize_by_range", lower_dequantize_by_range},
      {"fake_dequantize_channels", lower_fake_dequantize_channels},
      {"quantize_linear", lower_quantize_linear},
      {"dequantize_linear", lower_dequantize_linear},
      {"dequantize_log", lower_dequantize_log},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
