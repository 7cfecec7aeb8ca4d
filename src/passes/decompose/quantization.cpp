// The ops of quantisation-aware training, which round floats to a grid and leave them floats.

#include <array>

#include "passes/decompose/decompose.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit {
namespace {

double steps_of(std::int64_t bits) {
  if (bits < 1 || bits > 24) refuse("it quantizes to {} bits", bits);
  return static_cast<double>((std::int64_t{1} << (bits - 1)) - 1);
}

/// The scale that the op was trained to, or else the largest magnitude in all or in each channel.
Expr scale_of(Expr x, const Operation& op) {
  if (op.num_operands() > 1) {
    if (!op.attr("is_test").as_bool()) refuse("it is still learning its scale");
    return Expr(x.builder(), op.operand(1)).reshape(Ints{});
  }
  if (!op.has_attr("quant_axis")) return x.apply("abs").reduce("max", {}, false);
  Ints others = axes_between(0, x.rank());
  std::erase(others, x.axis(op.attr("quant_axis").as_int()));
  return others.empty() ? x.apply("abs") : x.apply("abs").reduce("max", others, true);
}

/// In the order of Paddle's kernel, since a last bit decides on which side a half falls.
Expr quantized(Expr x, Expr scale, const Operation& op) {
  const double steps = steps_of(op.attr("bit_length").as_int());
  const Expr inverse = x.constant(1) / (scale + (scale < 1e-30).cast(x.dtype()) * 1e-6);
  if (op.attr("round_type").as_int() == 0) {
    return (inverse * steps * x)
        .apply("round")
        .apply("clip", {{"min", -steps - 1}, {"max", steps}});
  }
  return (inverse * steps * minimum(maximum(x, -scale), scale)).apply("pirkit.round_half_away");
}

Values fake_quantize_as_rounding(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr scale = scale_of(x, op);
  Expr y = quantized(x, scale, op);
  if (op.short_name().find("dequantize") != std::string_view::npos) {
    y = y * scale / steps_of(op.attr("bit_length").as_int());
  }
  return {y, scale.reshape(Ints{-1})};
}

Values fake_dequantize_as_product(OpBuilder& b, Operation& op) {
  const Expr scale = Expr(b, op.operand(1)).reshape(Ints{});
  return {Expr(b, op.operand(0)) * scale / op.attr("max_range").as_double()};
}

/// Paddle ignores the zero point.
Values quantize_linear_as_rounding(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (op.attr("only_observer").as_bool()) return {x};
  if (!op.attr("is_test").as_bool()) refuse("it is still learning its scale");
  if (op.attr("qmax").as_double() != steps_of(op.attr("bit_length").as_int())) {
    refuse("its range is not that of its bit length");
  }
  const Expr scale(b, op.operand(1));
  const std::int64_t axis = op.attr("quant_axis").as_int();
  return {quantized(x, axis < 0 ? scale.reshape(Ints{}) : scale.along(axis, x.rank()), op)};
}

}  // namespace

HookTable<Decomposition> quantization_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"fake_quantize_as_rounding", fake_quantize_as_rounding},
      {"fake_dequantize_as_product", fake_dequantize_as_product},
      {"quantize_linear_as_rounding", quantize_linear_as_rounding},
  });
  return kHooks;
}

}  // namespace pirkit
