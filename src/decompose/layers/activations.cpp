// The activations that a formula cannot say.

#include "decompose/layers/activations.h"

#include <algorithm>
#include <array>

#include "decompose/forms.h"
#include "decompose/math/random.h"

namespace pirkit {
namespace {

Expr noise_like(const OpView& op, Expr x) {
  return cast(draw_unit(op, sizes_of(x), x.dtype()), x.dtype());
}

Exprs decompose_prelu(const OpView& op) {
  const Expr x = op["x"];
  const Expr positive = apply("relu", x);
  return {positive + minimum(x, 0) * prelu_slopes(op)};
}

Exprs decompose_rrelu(const OpView& op) {
  const Expr x = op["x"];
  const double lower = op.real("lower");
  const double upper = op.real("upper");
  if (op.flag("is_test")) {
    const double slope = (lower + upper) / 2;
    return {apply("leaky_relu", x, {{"negative_slope", slope}}),
            where(x < 0, full_like(x, slope), 1)};
  }
  const Expr slopes = where(x < 0, noise_like(op, x) * (upper - lower) + lower, 1);
  return {x * slopes, slopes};
}

Exprs decompose_maxout(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  const std::int64_t groups = op.integer("groups");
  const Expr grouped =
      reshape(x, {shape_of(x, 0, axis), dim(x, axis) / groups, groups, shape_of(x, axis + 1)});
  return {reduce_max(grouped, {axis + 1})};
}

Exprs decompose_swiglu(const OpView& op) {
  const Exprs halves = op.has("y") ? Exprs{op["x"], op["y"]} : split_evenly(op["x"], -1, 2);
  return {apply("silu", halves[0]) * halves[1]};
}

Exprs decompose_gumbel_softmax(const OpView& op) {
  constexpr double kLeastNoise = 1e-5;
  const Expr x = op["x"];
  const std::int64_t axis = op.integer("axis");
  const Expr logits =
      (x - log(-log(maximum(noise_like(op, x), kLeastNoise)))) / op.real("temperature");
  if (!op.flag("hard")) return {softmax(logits, axis)};
  return {cast(along_axis(positions(x, axis), axis, x.rank()) == argmax(logits, axis, true),
               x.dtype())};
}

Exprs decompose_dropout(const OpView& op) {
  const Expr x = op["x"];
  const Expr rate = op.scalar("p", x.dtype());
  const bool upscales = op.text("mode") == "upscale_in_train";
  if (op.flag("is_test")) return {upscales ? x : x * (1 - rate)};
  const Expr is_kept = noise_like(op, x) >= rate;
  return {where(is_kept, upscales ? x / (1 - rate) : x, 0), cast(is_kept, DType::U8)};
}

}  // namespace

Expr activate(std::string_view function, Expr x) {
  constexpr std::array kPlain = {"sigmoid", "tanh", "relu", "relu6", "gelu", "swish", "silu"};
  if (std::ranges::count(kPlain, function) > 0) return apply(function, x);
  if (function == "identity" || function == "none" || function.empty()) return x;
  refuse("its activation '{}' is unknown", function);
}

Expr prelu_slopes(const OpView& op, Expr alpha) {
  if (!alpha.exists()) alpha = op["alpha"];
  const Expr x = op["x"];
  if (op.text("mode") == "element") return reshape(alpha, sizes_of(x, 1));
  if (op.text("mode") != "channel") return x.rank() == 0 ? to_scalar(alpha) : flatten(alpha);
  return along_axis(alpha, has_channels_last(op) ? -1 : 1, x.rank());
}

RewriteTable activations_decompositions() {
  return {
      {"prelu", decompose_prelu},
      {"rrelu", decompose_rrelu},
      {"maxout", decompose_maxout},
      {"swiglu", decompose_swiglu},
      {"gumbel_softmax", decompose_gumbel_softmax},
      {"dropout", decompose_dropout},
  };
}

}  // namespace pirkit
