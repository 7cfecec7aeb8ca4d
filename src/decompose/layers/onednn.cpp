#include "decompose/layers/onednn.h"

#include <algorithm>
#include <array>

#include "decompose/layers/activations.h"
#include "ops/bad_edit.h"
#include "pirkit/ops/registry.h"
#include "support/text.h"

namespace pirkit {
namespace {

double real_or(FindAttribute find, std::string_view name, double absent) {
  return find(name) ? find(name).as_double() : absent;
}

Ints ints_in(FindAttribute find, std::string_view name) {
  return find(name) ? find(name).as_ints() : Ints{};
}

/// oneDNN's activations take their two parameters from the op.
Expr onednn_activation(std::string_view name, Expr x, FindAttribute find) {
  const double alpha = real_or(find, "fuse_alpha", 0);
  const double beta = real_or(find, "fuse_beta", 0);
  const auto hard_sigmoid = [&] {
    return apply("hardsigmoid", x, {{"slope", alpha}, {"offset", beta}});
  };
  if (name == "abs" || name == "sqrt") return apply(name, x);
  if (name == "mish") return apply(name, x, {{"lambda", 20.0}});
  if (name == "clip") return clip(x, alpha, beta);
  // Releases differ in which parameter holds the limit, if any does.
  if (name == "relu6") return clip(x, 0, std::max(alpha, beta) > 0 ? std::max(alpha, beta) : 6);
  if (name == "gelu_erf") return activate("gelu", x);
  if (name == "gelu_tanh") return apply("gelu", x, {{"approximate", true}});
  if (name == "hard_sigmoid") return hard_sigmoid();
  if (name == "hard_swish") {
    const bool is_usual = alpha == 0 || (static_cast<float>(alpha) == 1.0F / 6 && beta == 0.5);
    return is_usual ? apply("hardswish", x) : x * hard_sigmoid();
  }
  if (name == "swish") return x * apply("sigmoid", alpha == 0 ? x : x * alpha);
  if (name == "leaky_relu" || (name == "relu" && alpha != 0)) {
    return apply("leaky_relu", x, {{"negative_slope", alpha}});
  }
  return activate(name, x);
}

Expr reshaped_if_asked(Expr x, FindAttribute find, std::string_view name) {
  return ints_in(find, name).empty() ? x : reshape(x, ints_in(find, name));
}

Expr transposed_if_asked(Expr x, FindAttribute find, std::string_view name) {
  const Ints order = ints_in(find, name);
  if (order.empty()) return x;
  if (!std::ranges::is_permutation(order, axes_between(0, x.rank())))
    fail_invalid("{} is no order of {} axes", quote(name), x.rank());
  return transpose(x, order);
}

/// The plain op, with those of its attributes that the fused one has.
Expr plain_op(std::string_view name, ListRef<Input> operands, FindAttribute find) {
  std::vector<Setting> settings;
  Context& context = builder_of(operands).context();
  for (const AttrDef& attribute : OpRegistry::of(context).find(qualified_name(name))->attributes) {
    if (const Attribute value = find(attribute.name)) settings.push_back({attribute.name, value});
  }
  try {
    return apply(name, operands, settings);
  } catch (const BadEdit& error) {
    // A fused op has no shape rule, so this is the first look at the model's own operands.
    fail_invalid("{}", error.cause());
  }
}

Expr unfused_convolution(const Exprs& operands, FindAttribute find) {
  const Expr x = operands[0];
  Expr y = plain_op(x.rank() == 4 ? "conv2d" : "conv3d", {x, operands[1]}, find);
  const bool is_last = find("data_format") && find("data_format").as_string().ends_with('C');
  if (operands[2].exists()) y = y + along_axis(operands[2], is_last ? -1 : 1, y.rank());
  const bool has_residual = real_or(find, "fuse_residual_connection", 0) != 0;
  return has_residual && operands[3].exists() ? y + operands[3] : y;
}

Expr unfused_product(const Exprs& operands, FindAttribute find) {
  const auto factor = [&](Expr x, std::string_view side) {
    x = reshaped_if_asked(x, find, strformat("fused_reshape_{}", side));
    x = transposed_if_asked(x, find, strformat("fused_transpose_{}", side));
    const bool is_transposed = real_or(find, strformat("trans_{}", side), 0) != 0 && x.rank() > 1;
    return is_transposed ? swap_axes(x, -2, -1) : x;
  };
  const Expr left = factor(operands[0], "x");
  const Expr y = matmul(left, factor(operands[1], "y")) * real_or(find, "matmul_alpha", 1);
  return operands[2].exists() ? y + operands[2] : y;
}

Expr unfused_arithmetic(std::string_view kind, const Exprs& operands, FindAttribute find) {
  const std::int64_t rank = std::max(operands[0].rank(), operands[1].rank());
  const auto aligned = [&](Expr x) {
    const std::int64_t axis = find("axis") ? find("axis").as_int() : -1;
    return axis < 0 || x.rank() == rank ? x : unsqueeze(x, axes_between(x.rank(), rank - axis));
  };
  const Expr x = aligned(operands[0]);
  const Expr y = aligned(operands[1]);
  if (kind == "add") return x + y;
  if (kind == "sub") return x - y;
  return kind == "mul" ? x * y : x / y;
}

Expr before_epilogue(std::string_view name, const Exprs& operands, FindAttribute find) {
  if (name == "fc") return plain_op("fc", {operands[0], operands[1], operands[2]}, find);
  if (name == "fused_softplus") return plain_op("softplus", {operands[0]}, find);
  if (name == "fused_matmul") return unfused_product(operands, find);
  if (name == "fused_transpose") {
    const Ints dropped = ints_in(find, "fused_squeeze2_axes");
    return transposed_if_asked(squeeze(operands[0], dropped), find, "axis");
  }
  if (!name.starts_with("fused_elementwise_")) return unfused_convolution(operands, find);
  return unfused_arithmetic(name.substr(name.rfind('_') + 1), operands, find);
}

Exprs decompose_onednn_arithmetic(const OpView& op) {
  const auto find = [&](std::string_view name) { return op.operation().find_attr(name); };
  return {unfuse(op.operation().short_name(), {op["x"], op["y"]}, find)};
}

}  // namespace

Expr with_epilogue(Expr x, FindAttribute find) {
  if (const Attribute name = find("fuse_activation"))
    x = onednn_activation(name.as_string(), x, find);
  if (real_or(find, "fuse_relu", 0) != 0) x = apply("relu", x);
  x = x * real_or(find, "fused_output_scale", 1);
  x = unsqueeze(x, unsqueezed_axes(ints_in(find, "fused_unsqueeze2_axes"), x.rank()));
  x = transposed_if_asked(x, find, "fused_transpose_out");
  x = reshaped_if_asked(x, find, "fused_reshape_out");
  return reshaped_if_asked(x, find, "fused_reshape2_shape");
}

std::vector<std::string_view> onednn_operands(std::string_view op_name) {
  constexpr std::array kConvolutions = {"conv2d", "conv3d", "depthwise_conv2d", "fused_conv2d",
                                        "fused_conv3d"};
  if (std::ranges::count(kConvolutions, op_name) > 0)
    return {"Input", "Filter", "Bias", "ResidualData"};
  if (op_name == "fc") return {"Input", "W", "Bias"};
  if (op_name.starts_with("fused_elementwise_")) return {"X", "Y"};
  if (op_name == "fused_matmul") return {"X", "Y", "ResidualData"};
  if (op_name == "fused_softplus" || op_name == "fused_transpose") return {"X"};
  return {};
}

Expr unfuse(std::string_view op_name, const Exprs& operands, FindAttribute find) {
  const auto is_quantized = [](Expr x) { return x.exists() && !is_float(x.dtype()); };
  const Attribute precision = find("mkldnn_data_type");
  const bool only_moves = op_name == "fused_transpose" && real_or(find, "scale", 1) == 1;
  if ((std::ranges::any_of(operands, is_quantized) && !only_moves) ||
      (precision && precision.as_string() == "int8")) {
    refuse("oneDNN has quantised it; convert the model from before that");
  }
  return with_epilogue(before_epilogue(op_name, operands, find), find);
}

bool is_known_fusion(std::string_view attribute_name) {
  constexpr std::array kNames = {"fuse_activation",
                                 "fuse_alpha",
                                 "fuse_beta",
                                 "fuse_relu",
                                 "fuse_residual_connection",
                                 "fused_output_scale",
                                 "fused_squeeze2_axes",
                                 "fused_unsqueeze2_axes",
                                 "fused_reshape2_shape"};
  return std::ranges::count(kNames, attribute_name) > 0 ||
         attribute_name.starts_with("fused_reshape_") ||
         attribute_name.starts_with("fused_transpose_");
}

RewriteTable onednn_decompositions() {
  return {{"onednn_arithmetic", decompose_onednn_arithmetic}};
}

}  // namespace pirkit
