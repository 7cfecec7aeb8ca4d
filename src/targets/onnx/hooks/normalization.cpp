#include "decompose/layers/normalization.h"

#include <algorithm>

#include "decompose/layers/windows.h"
#include "ops/effects.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

/// A node gives no statistics.
void require_only_first_result(const OpView& op) {
  if (std::ranges::any_of(op.operation().results().subspan(1), &Value::has_uses))
    refuse("its statistics are used");
}

/// A scale or a bias for the channels.
Expr channel_weight(const OpView& op, std::string_view name, double fill, Expr x) {
  return op.has(name) ? flatten(cast(op[name], x.dtype()))
                      : x.builder().full({dim(x, 1)}, fill, x.dtype());
}

Exprs lower_batch_norm(Graph& g, const OpView& op) {
  // A float16 model keeps its statistics in float32, and a variance may well need that.
  const Expr x = cast(op["x"], promote(op["x"].dtype(), op["variance"].dtype()));
  if (is_in_training_mode(op.operation()) || (has_channels_last(op) && x.rank() > 2))
    refuse("ONNX normalises otherwise");
  const Expr y = g.node("BatchNormalization",
                        {x, channel_weight(op, "scale", 1, x), channel_weight(op, "bias", 0, x),
                         cast(op["mean"], x.dtype()), cast(op["variance"], x.dtype())},
                        {{"epsilon", op.real("epsilon")}});
  return {cast(assume(y, Ints(x.dims())), op["x"].dtype()), op["mean"], op["variance"]};
}

Exprs lower_instance_norm(Graph& g, const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() < 3) refuse("it has no spatial axis");
  return {g.node("InstanceNormalization",
                 {x, channel_weight(op, "scale", 1, x), channel_weight(op, "bias", 0, x)},
                 {{"epsilon", op.real("epsilon")}})};
}

Exprs lower_group_norm(Graph& g, const OpView& op) {
  require_only_first_result(op);
  const Expr x = op["x"];
  return {g.node("GroupNormalization",
                 {x, channel_weight(op, "scale", 1, x), channel_weight(op, "bias", 0, x)},
                 {{"num_groups", checked_sizes(op.ints("groups"), 1, "groups")[0]},
                  {"epsilon", op.real("epsilon")}})};
}

Exprs lower_layer_norm(Graph& g, const OpView& op) {
  require_only_first_result(op);
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("begin_norm_axis"));
  const Exprs sizes = sizes_of(x, axis);
  return {g.node("LayerNormalization",
                 {x, weight_or(op, "scale", 1, x, sizes),
                  op.has("bias") ? weight_or(op, "bias", 0, x, sizes) : Expr()},
                 {{"axis", axis - x.rank()}, {"epsilon", op.real("epsilon")}})};
}

Exprs lower_root_mean_square_norm(Graph& g, const OpView& op) {
  require_only_first_result(op);
  const Expr x = op["x"];
  const std::int64_t axis = first_rms_axis(op);
  const Expr y = g.node("RMSNormalization", {x, weight_or(op, "scale", 1, x, sizes_of(x, axis))},
                        {{"axis", axis}, {"epsilon", op.real("epsilon")}});
  return {cast(assume(y, Ints(x.dims())), op.result_type().dtype())};
}

Exprs lower_local_response_norm(Graph& g, const OpView& op) {
  const std::int64_t size = op.integer("n");
  if (size < 1 || size % 2 == 0) fail_invalid("n must be odd");
  // ONNX divides alpha by the size, and Paddle does not.
  const double alpha = op.real("alpha") * static_cast<double>(size);
  return {g.node(
      "LRN", {op["x"]},
      {{"size", size}, {"alpha", alpha}, {"beta", op.real("beta")}, {"bias", op.real("k")}})};
}

}  // namespace

HookTable<Lowering> normalization_lowerings() {
  return {
      {"batch_norm", lower_batch_norm},
      {"instance_norm", lower_instance_norm},
      {"group_norm", lower_group_norm},
      {"layer_norm", lower_layer_norm},
      {"root_mean_square_norm", lower_root_mean_square_norm},
      {"local_response_norm", lower_local_response_norm},
  };
}

}  // namespace pirkit::onnx
