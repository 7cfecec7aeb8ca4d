// Layers that oneDNN computes otherwise than Paddle's own kernels do.

#include <algorithm>

#include "decompose/layers/windows.h"
#include "ops/effects.h"
#include "pirkit/decompose.h"
#include "targets/predictor/workarounds.h"

namespace pirkit::predictor {
namespace {

/// oneDNN normalises over the last axis alone.
Exprs normalized_over_one_axis(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t first = x.axis(op.integer("begin_norm_axis"));
  if (first + 1 >= x.rank()) return {};
  Exprs results = op.remake(merge_axes(x, first, x.rank()), {{"begin_norm_axis", first}});
  results[0] = reshape(results[0], sizes_of(x));
  return results;
}

/// oneDNN applies the scale and the bias only if it has both.
Exprs with_both_or_neither(const OpView& op) {
  return op.has("scale") || op.has("bias") ? with_scale_and_bias(op) : Exprs();
}

bool is_unpadded(const OpView& op) {
  return op.text("padding_algorithm") != "SAME" &&
         std::ranges::all_of(op.ints("paddings"), std::logical_not());
}

/// oneDNN's windows all have one size and one divisor, and none may start past the image.
bool has_regular_windows(const OpView& op, const Ints& kernel) {
  if (op.flag("global_pooling")) return true;
  if (op.flag("adaptive")) {
    const auto divides = [&](std::int64_t i) {
      return kernel[i] == 1 ||
             (op["x"].size(i + 2) != kDynamic && op["x"].size(i + 2) % kernel[i] == 0);
    };
    return divides(0) && divides(1);
  }
  const Window window(op);
  // Paddle counts as much padding at the end of an axis as at its start, and oneDNN all of it.
  const bool is_uneven = window.is_same_padded || window.before != window.after;
  if (op.text("pooling_type") == "avg" && !op.flag("exclusive") && is_uneven) return false;
  return !window.rounds_up || (is_unpadded(op) && window.leaves_no_gaps());
}

/// Without padding the two kinds of average are one, but not in oneDNN if the window is larger than
/// the image.
Exprs unpadded_average_as_exclusive(const OpView& op) {
  if (is_unpadded(op)) op.set({"exclusive", true});
  return {};
}

/// The predictor leaves the pool of a volume to Paddle.
Exprs irregular_pool_as_volume(const OpView& op) {
  const Ints kernel = op.known_ints("kernel_size").value_or(Ints());
  if (op["x"].rank() != 4 || kernel.size() != 2 || std::ranges::min(kernel) < 1 ||
      has_regular_windows(op, kernel))
    return {};
  const auto with_depth = [&](std::string_view name, std::int64_t depth) {
    Ints values = op.ints(name);
    values.insert(values.begin(), values.size() / 2, depth);
    return Override(name, values);
  };
  const Exprs pooled = op.remake_as("pool3d", {{"x", unsqueeze(op["x"], {2})},
                                               with_depth("kernel_size", 1),
                                               with_depth("strides", 1),
                                               with_depth("paddings", 0),
                                               {"data_format", "NCDHW"}});
  return {squeeze(pooled.front(), {2})};
}

/// oneDNN has a fast kernel only for a slope per channel. Its other kernel skips elements if an op
/// before it has dropped an axis.
Exprs with_a_slope_per_channel(const OpView& op) {
  const Expr x = op["x"];
  const std::string& mode = op.text("mode");
  if (mode == "channel" && has_channels_last(op) && x.rank() > 2) return channels_first(op);
  if (x.dtype() != DType::F32) return {};
  if (mode == "element" || x.rank() < 2 || x.size(1) < 2) return decompose(op);
  if (mode == "channel") return {};
  return op.remake({{"alpha", expand(flatten(op["alpha"]), {x.size(1)})},
                    {"mode", "channel"},
                    {"data_format", "NCHW"}});
}

/// Paddle 3.3 crashes as it fuses the op into the one before, since it reads the slope as an f32.
Exprs leaky_relu_as_prelu(const OpView& op) {
  const Expr x = op["x"];
  const Operation* before = x.value()->defining_op();
  if (x.dtype() != DType::F32 || x.rank() == 0 || !before || !runs_in_onednn(*before)) return {};
  return {apply("prelu", {x, op.builder().full({1}, op.real("negative_slope"), DType::F32)})};
}

/// oneDNN ignores the threshold. From this one on, the two sides are the same f32.
constexpr double kIdleThreshold = 15;

Exprs softplus_with_its_threshold(const OpView& op) {
  if (op.real("threshold") >= kIdleThreshold) return {};
  const Expr smooth = op.remake({{"threshold", kIdleThreshold}}).front();
  return {where(op["x"] * op.real("beta") > op.real("threshold"), op["x"], smooth)};
}

/// Paddle's own kernel raises each logit to within 64 of the largest, and oneDNN does not.
Exprs logits_near_the_largest(const OpView& op) {
  const Expr x = op["x"];
  if (x.dtype() != DType::F32 || x.rank() == 0) return {};
  return op.remake(maximum(x - reduce_max(x, {op.integer("axis")}, true), -64));
}

/// In inference the running statistics come out as they went in, but oneDNN leaves them unset.
Exprs statistics_from_operands(const OpView& op) {
  const bool gives_them = op.is_used("mean_out") || op.is_used("variance_out");
  if (!gives_them || is_in_training_mode(op.operation())) return {};
  Exprs results = op.remake();
  results[1] = op["mean"];
  results[2] = op["variance"];
  return results;
}

/// Paddle's own kernel ignores `origin_mode`, and oneDNN follows it.
Exprs without_origin_mode(const OpView& op) {
  op.set({"origin_mode", false});
  return {};
}

}  // namespace

RewriteTable layer_workarounds() {
  return {
      {"normalized_over_one_axis", normalized_over_one_axis},
      {"with_both_or_neither", with_both_or_neither},
      {"unpadded_average_as_exclusive", unpadded_average_as_exclusive},
      {"irregular_pool_as_volume", irregular_pool_as_volume},
      {"with_a_slope_per_channel", with_a_slope_per_channel},
      {"leaky_relu_as_prelu", leaky_relu_as_prelu},
      {"softplus_with_its_threshold", softplus_with_its_threshold},
      {"logits_near_the_largest", logits_near_the_largest},
      {"statistics_from_operands", statistics_from_operands},
      {"without_origin_mode", without_origin_mode},
  };
}

}  // namespace pirkit::predictor
