#include <array>

#include "convert/onnx/dialect.h"
#include "convert/onnx/hooks/windows.h"

namespace pirkit::onnx {
namespace {

/// An operand that may be omitted, with these sizes.
Term weight_or(const SourceOp& op, std::string_view name, double fill, Term x,
               const IntList& sizes) {
  if (!op.has(name)) return x.graph().full(sizes, fill, x.dtype());
  return reshape(cast(op[name], x.dtype()), sizes);
}

/// A scale or a bias for the channels on `axis`.
Term channel_weight(const SourceOp& op, std::string_view name, double fill, Term x,
                    std::int64_t axis = 1) {
  return op.has(name) ? flatten(cast(op[name], x.dtype()))
                      : x.graph().full({dim(x, axis)}, fill, x.dtype());
}

struct Moments {
  Moments(Term x, const Ints& axes)
      : mean(reduce_mean(x, axes)),
        variance(reduce_mean(pow(x - reduce_mean(x, axes, true), 2), axes)) {}

  Term mean;
  Term variance;
};

/// Paddle's releases differ on whether a statistic is flattened.
Term shaped_as_result(const SourceOp& op, std::size_t index, Term statistic) {
  const TensorType* declared = op.result_type(index).dense();
  return declared && declared->dims.size() == 1 ? flatten(statistic) : statistic;
}

Results lower_batch_norm(Graph& g, const SourceOp& op) {
  // A float16 model keeps its statistics in float32, and a variance may well need that.
  const DType dtype = op["x"].dtype();
  const Term x = cast(op["x"], promote(dtype, op["variance"].dtype()));
  const std::int64_t axis = x.axis(ImageLayout(op.text("data_format")).channel_axis());
  const Term scale = channel_weight(op, "scale", 1, x, axis);
  const Term bias = channel_weight(op, "bias", 0, x, axis);
  const double epsilon = op.real("epsilon");
  const auto normalize = [&](Term mean, Term variance) {
    if (axis == 1)
      return g.op("BatchNormalization", {x, scale, bias, mean, variance}, {{"epsilon", epsilon}});
    const Term factor = scale / sqrt(variance + epsilon);
    return x * factor + (bias - mean * factor);
  };

  if (op.flag("use_global_stats") || (op.flag("is_test") && !op.flag("trainable_statistics"))) {
    const Term y = normalize(cast(op["mean"], x.dtype()), cast(op["variance"], x.dtype()));
    return {cast(y, dtype), op["mean"], op["variance"]};
  }
  Ints others = axes_between(0, x.rank());
  std::erase(others, axis);
  const Moments batch(x, others);
  return {cast(normalize(batch.mean, batch.variance), dtype)};
}

Results lower_instance_norm(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term image = x.rank() == 2 ? unsqueeze(x, {2}) : x;
  const Term y = g.op("InstanceNormalization",
                      {image, channel_weight(op, "scale", 1, x), channel_weight(op, "bias", 0, x)},
                      {{"epsilon", op.real("epsilon")}});
  return {x.rank() == 2 ? squeeze(y, {2}) : y};
}

Results lower_group_norm(Graph& g, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const Term x = layout.to_onnx(op["x"]);
  const std::int64_t groups = checked_sizes({op.integer("groups")}, 1, "groups")[0];
  const Term y = g.op("GroupNormalization",
                      {x, channel_weight(op, "scale", 1, x), channel_weight(op, "bias", 0, x)},
                      {{"num_groups", groups}, {"epsilon", op.real("epsilon")}});
  const Moments moments(reshape(x, {0, groups, -1}), {2});
  return {layout.to_paddle(y), moments.mean, moments.variance};
}

Term layer_norm(const SourceOp& op, Term x, std::string_view scale = "scale",
                std::string_view bias = "bias") {
  const std::int64_t axis = x.axis(op.integer("begin_norm_axis"));
  const Term sizes = shape_of(x, axis);
  return x.graph().op("LayerNormalization",
                      {x, weight_or(op, scale, 1, x, sizes),
                       op.has(bias) ? weight_or(op, bias, 0, x, sizes) : Term()},
                      {{"axis", axis - x.rank()}, {"epsilon", op.real("epsilon")}});
}

Results lower_layer_norm(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Moments moments(x, axes_between(x.axis(op.integer("begin_norm_axis")), x.rank()));
  return {layer_norm(op, x), shaped_as_result(op, 1, moments.mean),
          shaped_as_result(op, 2, moments.variance)};
}

Results lower_layer_norm_of_sum(Graph& /*g*/, const SourceOp& op) {
  return {layer_norm(op, op["x"] + op["y"])};
}

/// Without a weight and a bias for the norm, there is only the sum.
Results lower_layer_norm_with_residual(Graph& /*g*/, const SourceOp& op) {
  if (op.real("quant_scale") > 0) refuse("it quantises its result");
  if (op.has("bias") && !op.has("residual")) {
    refuse("it has a bias but no residual, which Paddle's kernels treat unalike");
  }
  Term sum = op["x"];
  if (op.has("residual")) sum = sum + op["residual"] * op.real("residual_alpha");
  if (op.has("bias")) {
    sum = sum + weight_or(op, "bias", 0, sum, shape_of(sum, op.integer("begin_norm_axis")));
  }
  if (!op.has("norm_weight") && !op.has("norm_bias")) return {sum};
  return {layer_norm(op, sum, "norm_weight", "norm_bias"), op.has("residual") ? sum : Term()};
}

Results lower_root_mean_square_norm(Graph& g, const SourceOp& op) {
  const std::int64_t count =
      op.has("normalized_shape") ? std::ssize(op.ints("normalized_shape")) : 1;
  const Term x = op["x"];
  const std::int64_t axis = x.axis(-std::max<std::int64_t>(count, 1));
  const Term y = g.op("RMSNormalization", {x, weight_or(op, "scale", 1, x, shape_of(x, axis))},
                      {{"axis", axis}, {"epsilon", op.real("epsilon")}});
  return {cast(y, op.result_type().dtype())};
}

Results lower_local_response_norm(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const std::int64_t size = op.integer("n");
  if (size < 1 || size % 2 == 0) fail_invalid("n must be odd");
  // ONNX divides alpha by the size, and Paddle does not.
  const double alpha = op.real("alpha") * static_cast<double>(size);
  return {layout.to_paddle(apply(
      "LRN", layout.to_onnx(op["x"]),
      {{"size", size}, {"alpha", alpha}, {"beta", op.real("beta")}, {"bias", op.real("k")}}))};
}

Results lower_unit_length(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const Term length = sqrt(reduce_sum(x * x, {op.integer("axis")}, true) + op.real("epsilon"));
  return {x / length, length};
}

Results lower_affine_channel(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  // Unlike other kernels, this one takes "AnyLayout" for channels last.
  const std::int64_t axis = op.text("data_layout") == "NCHW" ? 1 : -1;
  return {x * along_axis(op["scale"], axis, x.rank()) + along_axis(op["bias"], axis, x.rank())};
}

Results lower_spectral_norm(Graph& g, const SourceOp& op) {
  const Term weight = op["weight"];
  const Term matrix = apply("Flatten", move_axis(weight, op.integer("dim"), 0));
  const auto unit = [&](Term v) { return v / (sqrt(reduce_sum(v * v, {0})) + op.real("eps")); };
  const Terms singular = g.loop(op.integer("power_iters"), {}, {flatten(op["u"]), flatten(op["v"])},
                                [&](Term /*trip*/, const Terms& vectors) -> Trip {
                                  const Term right = unit(matmul(vectors[0], matrix));
                                  return {{unit(matmul(matrix, right)), right}};
                                });
  return {weight / reduce_sum(singular[0] * matmul(matrix, singular[1]), {0})};
}

}  // namespace

HookTable<Lowering> normalization_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"batch_norm", lower_batch_norm},
      {"instance_norm", lower_instance_norm},
      {"group_norm", lower_group_norm},
      {"layer_norm", lower_layer_norm},
      {"layer_norm_of_sum", lower_layer_norm_of_sum},
      {"layer_norm_with_residual", lower_layer_norm_with_residual},
      {"root_mean_square_norm", lower_root_mean_square_norm},
      {"local_response_norm", lower_local_response_norm},
      {"unit_length", lower_unit_length},
      {"affine_channel", lower_affine_channel},
      {"spectral_norm", lower_spectral_norm},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
