#include "decompose/layers/normalization.h"

#include <algorithm>

#include "decompose/layers/windows.h"
#include "ops/effects.h"

namespace pirkit {
namespace {

/// `x` times the op's `scale`, plus its `bias`, as far as it has them. `fit` shapes each.
Expr scaled_and_shifted(const OpView& op, Expr x, FunctionRef<Expr(Expr)> fit,
                        std::string_view scale = "scale", std::string_view bias = "bias") {
  if (op.has(scale)) x = x * fit(cast(op[scale], x.dtype()));
  return op.has(bias) ? x + fit(cast(op[bias], x.dtype())) : x;
}

Expr scaled_by_channel(const OpView& op, Expr x, std::int64_t axis) {
  return scaled_and_shifted(op, x, [&](Expr weight) { return along_axis(weight, axis, x.rank()); });
}

/// The same for weights that have an element for each of the last axes, perhaps in one row.
Expr scaled_from(const OpView& op, Expr x, std::int64_t axis, std::string_view scale,
                 std::string_view bias) {
  return scaled_and_shifted(
      op, x, [&](Expr weight) { return reshape(weight, sizes_of(x, axis)); }, scale, bias);
}

/// In the form that runtimes recognise and fuse again.
struct Standardized {
  Standardized(Expr x, const Ints& axes, double epsilon)
      : mean(reduce_mean(x, axes, true)),
        centred(x - mean),
        variance(reduce_mean(pow(centred, 2), axes, true)),
        tensor(centred / sqrt(variance + epsilon)) {}

  Expr mean;
  Expr centred;
  Expr variance;
  Expr tensor;
};

/// A statistic of the axes from `axis` on. Paddle's releases differ on whether it is flattened.
Expr as_row_result(const OpView& op, std::size_t index, Expr statistic, std::int64_t axis) {
  if (!op.operation().result(index)->has_uses()) return {};
  const Type declared = op.result_type(index);
  statistic = cast(statistic, declared.dtype());
  return declared.rank() == 1 ? flatten(statistic)
                              : squeeze(statistic, axes_between(axis, statistic.rank()));
}

Exprs decompose_batch_norm(const OpView& op) {
  // A float16 model keeps its statistics in float32, and a variance may well need that.
  const DType dtype = op["x"].dtype();
  const Expr x = cast(op["x"], promote(dtype, op["variance"].dtype()));
  const std::int64_t axis = x.axis(has_channels_last(op) ? -1 : 1);
  if (is_in_training_mode(op.operation())) {
    const Standardized batch(x, other_axes(x, {axis}), op.real("epsilon"));
    return {cast(scaled_by_channel(op, batch.tensor, axis), dtype)};
  }
  const Expr channels = dim(x, axis);
  const Expr factor =
      weight_or(op, "scale", 1, x, {channels}) / sqrt(op["variance"] + op.real("epsilon"));
  const Expr shift = weight_or(op, "bias", 0, x, {channels}) - op["mean"] * factor;
  const Expr scaled = x * along_axis(factor, axis, x.rank());
  return {cast(scaled + along_axis(shift, axis, x.rank()), dtype), op["mean"], op["variance"]};
}

Exprs decompose_instance_norm(const OpView& op) {
  const Expr x = widened_for_sums(op["x"]);
  const Standardized each(x, axes_between(2, x.rank()), op.real("epsilon"));
  return {cast(scaled_by_channel(op, each.tensor, 1), op["x"].dtype())};
}

Exprs decompose_group_norm(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Expr x = op["x"];
  const Expr grouped = reshape(x, {0, checked_sizes(op.ints("groups"), 1, "groups"), -1});
  const Expr y =
      reshape(apply("instance_norm", grouped, {{"epsilon", op.attr("epsilon")}}), sizes_of(x));
  const Standardized each(widened_for_sums(grouped), {2}, 0);
  return {scaled_by_channel(op, y, 1), as_row_result(op, 1, each.mean, 2),
          as_row_result(op, 2, each.variance, 2)};
}

Exprs decompose_layer_norm(const OpView& op) {
  const Expr x = widened_for_sums(op["x"]);
  const std::int64_t axis = x.axis(op.integer("begin_norm_axis"));
  const Standardized each(x, axes_between(axis, x.rank()), op.real("epsilon"));
  return {cast(scaled_from(op, each.tensor, axis, "scale", "bias"), op["x"].dtype()),
          as_row_result(op, 1, each.mean, axis), as_row_result(op, 2, each.variance, axis)};
}

/// The input of a fused norm: `x`, and the residual and the bias that are added to it.
Expr residual_sum(const OpView& op, Expr x) {
  if (op.real("quant_scale") > 0) refuse("it quantises its result");
  if (!op.has("residual")) {
    if (op.has("bias"))
      refuse("it has a bias but no residual, which Paddle's kernels treat unalike");
    return x;
  }
  const double alpha = op.has("residual_alpha") ? op.real("residual_alpha") : 1;
  const Expr sum = x + cast(op["residual"], x.dtype()) * alpha;
  const Exprs bias_sizes = op.has("bias") ? sizes_of(sum, op.integer("begin_norm_axis")) : Exprs();
  return sum + weight_or(op, "bias", 0, sum, bias_sizes);
}

/// Without a weight and a bias for the norm, there is only the sum.
Exprs decompose_layer_norm_with_residual(const OpView& op) {
  const Expr sum = residual_sum(op, op["x"]);
  if (!op.has("norm_weight") && !op.has("norm_bias")) return {sum};
  const Exprs normalized = op.remake_as(
      "layer_norm", {{"x", sum}, {"scale", op["norm_weight"]}, {"bias", op["norm_bias"]}});
  return {normalized.front(), op.has("residual") ? sum : Expr()};
}

Expr root_mean_square(const OpView& op, Expr x, std::int64_t axis) {
  return sqrt(reduce_mean(pow(x, 2), axes_between(axis, x.rank()), true) + op.real("epsilon"));
}

Exprs decompose_rms_norm(const OpView& op) {
  const Expr x = widened_for_sums(op["x"]);
  const std::int64_t axis = first_rms_axis(op);
  const Expr size = root_mean_square(op, x, axis);
  const Expr y = scaled_from(op, x / size, axis, "scale", "bias");
  return {cast(y, op.result_type().dtype()), as_row_result(op, 1, 1 / size, axis)};
}

Exprs decompose_rms_norm_with_residual(const OpView& op) {
  const DType dtype = op["x"].dtype();
  const Expr x = residual_sum(op, widened_for_sums(op["x"]));
  const std::int64_t axis = x.axis(op.integer("begin_norm_axis"));
  const Expr size = root_mean_square(op, x, axis);
  return {cast(scaled_from(op, x / size, axis, "norm_weight", "norm_bias"), dtype),
          op.has("residual") ? cast(x, dtype) : Expr(), as_row_result(op, 2, 1 / size, axis)};
}

/// Unlike other kernels, this one takes "AnyLayout" for channels last.
Exprs decompose_affine_channel(const OpView& op) {
  return {scaled_by_channel(op, op["x"], op.text("data_layout") == "NCHW" ? 1 : -1)};
}

Exprs decompose_spectral_norm(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr weight = op["weight"];
  const Expr matrix = merge_axes(move_axis(weight, op.integer("dim"), 0), 1, weight.rank());
  const auto unit = [&](Expr v) { return v / (sqrt(reduce_sum(v * v, {0})) + op.real("eps")); };
  // All but the last step go into a loop, which then carries one vector.
  const auto step = [&](Expr /*trip*/, const Exprs& left) {
    return Trip{{unit(matmul(matrix, unit(matmul(left[0], matrix))))}};
  };
  const std::int64_t steps = op.integer("power_iters");
  Expr left = flatten(op["u"]);
  Expr right = flatten(op["v"]);
  if (steps > 1) left = b.loop(steps - 1, {}, {left}, step)[0];
  if (steps > 0) {
    right = unit(matmul(left, matrix));
    left = unit(matmul(matrix, right));
  }
  return {weight / reduce_sum(left * matmul(matrix, right), {0})};
}

Exprs decompose_local_response_norm(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t size = op.integer("n");
  if (size < 1 || size % 2 == 0) fail_invalid("n must be odd");
  // Each channel of the window costs ops, and the driver counts them only after this returns.
  constexpr std::int64_t kWidestWindow = 1 << 20;
  if (size > kWidestWindow) {
    refuse("a window of {} channels is past the limit of {}", size, kWidestWindow);
  }
  const std::int64_t axis = x.axis(has_channels_last(op) ? -1 : 1);
  Ints margins(x.rank(), 0);
  margins[axis] = size / 2;
  const Expr squares = pad(x * x, margins, margins);
  Expr sums = narrow(squares, axis, size - 1, kEnd);
  for (std::int64_t first = 0; first < size - 1; ++first) {
    sums = sums + narrow(squares, axis, first, first + 1 - size);
  }
  return {x * pow(sums * op.real("alpha") + op.real("k"), -op.real("beta"))};
}

}  // namespace

Expr weight_or(const OpView& op, std::string_view name, double fill, Expr x, const IntList& sizes) {
  if (!op.has(name)) return x.builder().full(sizes, fill, x.dtype());
  return reshape(cast(op[name], x.dtype()), sizes);
}

std::int64_t first_rms_axis(const OpView& op) {
  const std::int64_t count =
      op.has("normalized_shape") ? std::ssize(op.ints("normalized_shape")) : 1;
  return op["x"].axis(-std::max<std::int64_t>(count, 1));
}

RewriteTable normalization_decompositions() {
  return {
      {"batch_norm", decompose_batch_norm},
      {"instance_norm", decompose_instance_norm},
      {"group_norm", decompose_group_norm},
      {"layer_norm", decompose_layer_norm},
      {"layer_norm_with_residual", decompose_layer_norm_with_residual},
      {"rms_norm", decompose_rms_norm},
      {"rms_norm_with_residual", decompose_rms_norm_with_residual},
      {"affine_channel", decompose_affine_channel},
      {"local_response_norm", decompose_local_response_norm},
      {"spectral_norm", decompose_spectral_norm},
  };
}

}  // namespace pirkit
