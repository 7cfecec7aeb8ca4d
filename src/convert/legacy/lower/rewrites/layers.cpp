// Convolutions, paddings and normalisations, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/legacy/lower/forms.h"
#include "convert/legacy/lower/rewrites/windows.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/layer_forms.h"
#include "passes/effects.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Ints pair_of(const Operation& op, std::string_view name, std::int64_t otherwise) {
  Ints pair = op.attr(name).as_ints();
  if (pair.empty()) return {otherwise, otherwise};
  if (pair.size() != 2) refuse("it needs two {}", name);
  return pair;
}

Expr padded_image(Expr x, const Ints& paddings) {
  const Ints widths = {paddings[2], paddings[3], paddings[0], paddings[1], 0, 0};
  return x.unsqueeze({2}).apply("pad3d", {{"paddings", widths}}).squeeze({2});
}

/// Paddle ignores the dilations of a convolution that is padded "SAME".
Values same_padding_undilated(OpBuilder& b, Operation& op) {
  if (!is_same_padded(op) || op.attr("dilations").as_ints() == Ints{1, 1}) return {};
  return remake(b, op, op.operands().to_vector(), {{"dilations", Ints{1, 1}}});
}

/// What Paddle takes off the start and the end of an axis of a transposed convolution.
std::pair<Expr, Expr> cropping_of(const Operation& op, Expr x, std::size_t axis) {
  OpBuilder& b = x.builder();
  if (!is_same_padded(op)) {
    const Ints paddings = paddings_of(op);
    return {size_literal(b, paddings[2 * axis]), size_literal(b, paddings[2 * axis + 1])};
  }
  // It pads as for the plain convolution of this input.
  const Expr size = x.size(static_cast<std::int64_t>(axis) + 2);
  const Expr stride = size_literal(b, pair_of(op, "strides", 1)[axis]);
  const Expr window = Expr(b, op.operand(1)).size(static_cast<std::int64_t>(axis) + 2);
  const Expr total =
      maximum(floor_divide(size - 1.0, stride) * stride + window - size, size_literal(b, 0));
  const Expr start = floor_divide(total, size_literal(b, 2));
  return {start, total - start};
}

/// OpenVINO knows neither the size nor the padding of the output: the whole of it is cut to size.
Values transposed_convolution_uncropped(OpBuilder& b, Operation& op) {
  const Ints extra = pair_of(op, "output_padding", 0);
  const bool is_sized = constant_ints(op.operand(2)) != Ints{};
  if (extra == Ints{0, 0} && !is_sized && !is_same_padded(op)) return {};
  const Expr x(b, op.operand(0));
  const Ints strides = pair_of(op, "strides", 1);
  const Expr whole(
      b, remake_on(x, op,
                   {{"paddings", Ints{0, 0}},
                    {"padding_algorithm", "EXPLICIT"},
                    {"dilations", is_same_padded(op) ? Ints{1, 1} : pair_of(op, "dilations", 1)},
                    {"output_padding", Ints{}},
                    {"output_size", Ints{}}})
             .front());
  Expr y =
      padded_image(whole, {0, std::max(strides[0], extra[0]), 0, std::max(strides[1], extra[1])});
  const std::vector<Expr> sizes = numbers_of(b, op.operand(2));
  if (is_sized && sizes.size() != 2) refuse("it needs two output sizes");
  for (const std::int64_t axis : {0, 1}) {
    const auto [start, end] = cropping_of(op, x, axis);
    const Expr natural = whole.size(axis + 2) - end + size_literal(b, extra[axis]);
    y = y.slice(axis + 2, start, is_sized ? start + sizes[axis] : natural);
  }
  return {y};
}

Values as_plain_transposed_convolution(OpBuilder& b, Operation& op) {
  std::vector<Setting> settings;
  for (const AttrDef& attribute : form_of(op)->def->attributes) {
    settings.push_back({attribute.name, op.attr(attribute.name)});
  }
  return {b.value("conv2d_transpose", op.operands(), settings)};
}

Values inference_only(OpBuilder&, Operation& op) {
  if (is_in_training_mode(op)) refuse("it is in training mode");
  return {};
}

Values dropout_as_scale(OpBuilder& b, Operation& op) {
  inference_only(b, op);
  const Expr x(b, op.operand(0));
  if (op.attr("mode").as_string() == "upscale_in_train") return {x};
  const std::optional<double> share = constant_double(op.operand(2));
  if (share) return {x * (1 - *share)};
  return {x * (1.0 - Expr(b, op.operand(2)).cast(x.dtype()).reshape(Ints{}))};
}

Values circular_padding_as_concat(OpBuilder& b, Operation& op) {
  const std::optional<Ints> widths = constant_ints(op.operand(1));
  if (op.attr("mode").as_string() != "circular" || !widths || widths->size() != 6) return {};
  Expr x(b, op.operand(0));
  for (std::int64_t i = 0; i < 3; ++i) {
    const std::int64_t axis = 4 - i;
    const std::int64_t before = (*widths)[2 * i];
    const std::int64_t after = (*widths)[2 * i + 1];
    if (x.dim(axis) != kDynamic && std::max(before, after) > x.dim(axis))
      refuse("it wraps around twice");
    std::vector<Expr> parts = {x};
    if (before > 0)
      parts.insert(parts.begin(), x.slice(axis, size_literal(b, -before), x.size(axis)));
    if (after > 0) parts.push_back(x.slice(axis, 0, after));
    x = concat(parts, axis);
  }
  return {x};
}

/// Paddle-Lite normalises only images.
Values group_norm_on_an_image(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() == 4) return {};
  return {Expr(b, remake_on(x.reshape(Ints{0, 0, -1, 1}), op).front()).reshape(x.sizes())};
}

/// Both runtimes pad only floats, and Paddle-Lite only with zeros.
Values unusual_padding_as_pad(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::optional<Ints> widths = constant_ints(op.operand(1));
  const bool is_usual = x.dtype() == DType::F32 && op.attr("pad_value").as_double() == 0;
  if (is_usual || op.attr("mode").as_string() != "constant" || !widths || widths->size() != 6)
    return {};
  const Ints& w = *widths;
  const Ints by_axis = {0, 0, 0, 0, w[4], w[5], w[2], w[3], w[0], w[1]};
  return {x.with("pad", {x.constant(op.attr("pad_value"))}, {{"paddings", by_axis}})};
}

/// Paddle 2.6 turns down an epsilon above 0.001.
Values large_epsilon_as_arithmetic(OpBuilder& b, Operation& op) {
  const double epsilon = op.attr("epsilon").as_double();
  if (epsilon >= 0 && epsilon <= 0.001F) return {};
  inference_only(b, op);
  const Expr x(b, op.operand(0));
  const std::int64_t axis = op.attr("data_format").as_string().ends_with('C') ? -1 : 1;
  const auto per_channel = [&](std::string_view name) {
    return Expr(b, operand(op, name)).along(axis, x.rank());
  };
  Expr y = (x - per_channel("mean")) / (per_channel("variance") + epsilon).apply("sqrt");
  if (operand(op, "scale")) y = y * per_channel("scale");
  if (operand(op, "bias")) y = y + per_channel("bias");
  return {y, operand(op, "mean"), operand(op, "variance")};
}

Values static_filter_only(OpBuilder&, Operation& op) {
  if (!is_static(operand(op, "filter")->dims()))
    refuse("OpenVINO needs a filter of a static shape");
  return {};
}

/// Along any other axis, Paddle-Lite overflows on large logits.
Values softmax_along_the_last_axis(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  if (axis + 1 >= x.rank()) return {};
  const Expr shares(b, remake_on(x.move_axis(axis, -1), op, {{"axis", -1}}).front());
  return {shares.move_axis(-1, axis)};
}

}  // namespace

HookTable<Rewrite> layer_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"channels_first", channels_first},
      {"same_padding_undilated", same_padding_undilated},
      {"transposed_convolution_uncropped", transposed_convolution_uncropped},
      {"as_plain_transposed_convolution", as_plain_transposed_convolution},
      {"inference_only", inference_only},
      {"dropout_as_scale", dropout_as_scale},
      {"with_scale_and_bias", with_scale_and_bias},
      {"circular_padding_as_concat", circular_padding_as_concat},
      {"group_norm_on_an_image", group_norm_on_an_image},
      {"unusual_padding_as_pad", unusual_padding_as_pad},
      {"large_epsilon_as_arithmetic", large_epsilon_as_arithmetic},
      {"softmax_along_the_last_axis", softmax_along_the_last_axis},
      {"static_filter_only", static_filter_only},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
