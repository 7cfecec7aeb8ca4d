// Layers that oneDNN computes otherwise than Paddle's own kernels do.

#include <algorithm>
#include <array>
#include <functional>

#include "convert/versions/predictor/workarounds.h"
#include "passes/decompose/layer_forms.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"

namespace pirkit::versions {
namespace {

/// oneDNN normalises over the last axis alone.
Values normalized_over_one_axis(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t first = x.axis(op.attr("begin_norm_axis").as_int());
  if (first + 1 >= x.rank()) return {};
  const Expr rows = x.apply("flatten", {{"start_axis", first}, {"stop_axis", x.rank() - 1}});
  Values results = remake_on(rows, op, {{"begin_norm_axis", first}});
  results[0] = Expr(b, results[0]).reshape(x.sizes());
  return results;
}

/// oneDNN applies the scale and the bias only if it has both.
Values with_both_or_neither(OpBuilder& b, Operation& op) {
  return operand(op, "scale") || operand(op, "bias") ? with_scale_and_bias(b, op) : Values();
}

bool is_unpadded(const Operation& op) {
  return op.attr("padding_algorithm").as_string() != "SAME" &&
         std::ranges::all_of(op.attr("paddings").as_ints(), std::logical_not());
}

/// Paddle counts as much padding at the end of an axis as at its start, and oneDNN all of it.
bool averages_uneven_padding(const Operation& op) {
  if (op.attr("pooling_type").as_string() != "avg" || op.attr("exclusive").as_bool()) return false;
  const Ints paddings = op.attr("paddings").as_ints();
  return op.attr("padding_algorithm").as_string() == "SAME" ||
         (paddings.size() == 4 && (paddings[0] != paddings[1] || paddings[2] != paddings[3]));
}

/// oneDNN's windows all have one size and one divisor, and none may start past the image.
bool has_regular_windows(const Operation& op, Expr x, const Ints& window) {
  if (op.attr("global_pooling").as_bool()) return true;
  if (!op.attr("adaptive").as_bool()) {
    if (averages_uneven_padding(op)) return false;
    const bool leaves_no_gaps =
        std::ranges::equal(window, op.attr("strides").as_ints(), std::greater_equal());
    return !op.attr("ceil_mode").as_bool() || (is_unpadded(op) && leaves_no_gaps);
  }
  const auto divides = [&](std::int64_t i) {
    return window[i] == 1 || (x.dim(i + 2) != kDynamic && x.dim(i + 2) % window[i] == 0);
  };
  return divides(0) && divides(1);
}

/// Without padding the two kinds of average are one, but not in oneDNN if the window is larger than
/// the image.
Values unpadded_average_as_exclusive(OpBuilder& b, Operation& op) {
  if (is_unpadded(op)) op.set_attr("exclusive", b.context().attribute(true));
  return {};
}

/// The predictor leaves the pool of a volume to Paddle.
Values irregular_pool_as_volume(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints window = constant_ints(op.operand(1)).value_or(Ints());
  if (x.rank() != 4 || window.size() != 2 || std::ranges::min(window) < 1) return {};
  if (has_regular_windows(op, x, window)) return {};
  const auto with_depth = [](Ints values, std::int64_t depth) {
    values.insert(values.begin(), values.size() / 2, depth);
    return values;
  };
  std::vector<Setting> settings = {{"kernel_size", with_depth(window, 1)},
                                   {"strides", with_depth(op.attr("strides").as_ints(), 1)},
                                   {"paddings", with_depth(op.attr("paddings").as_ints(), 0)},
                                   {"data_format", "NCDHW"}};
  for (const char* name : {"ceil_mode", "exclusive", "pooling_type", "global_pooling", "adaptive",
                           "padding_algorithm"}) {
    settings.push_back({name, op.attr(name)});
  }
  return {x.unsqueeze({2}).apply("pool3d", settings).squeeze({2})};
}

Values prelu_with_channels_first(OpBuilder& b, Operation& op) {
  if (op.attr("mode").as_string() == "channel") return channels_first(b, op);
  // In the other modes the layout means nothing to Paddle's own kernel.
  op.set_attr("data_format", op.context().string_attribute("NCHW"));
  return {};
}

/// Paddle 3.3 crashes as it fuses the op into the one before, since it reads the slope as an f32.
Values leaky_relu_as_prelu(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Operation* before = op.operand(0)->defining_op();
  if (x.dtype() != DType::F32 || x.rank() == 0 || !before || !runs_in_onednn(*before)) return {};
  return {x.with("prelu", {b.full(DType::F32, {1}, op.attr("negative_slope"))})};
}

/// oneDNN ignores the threshold. From this one on, the two sides are the same f32.
constexpr double kIdleThreshold = 15;

Values softplus_with_its_threshold(OpBuilder& b, Operation& op) {
  const double threshold = op.attr("threshold").as_double();
  if (threshold >= kIdleThreshold) return {};
  const Expr x(b, op.operand(0));
  const Expr smooth(b, remake_on(x, op, {{"threshold", kIdleThreshold}}).front());
  return {where(x * op.attr("beta").as_double() > threshold, x, smooth)};
}

}  // namespace

HookTable<Workaround> layer_workarounds() {
  static constexpr auto kHooks = std::to_array<Hook<Workaround>>({
      {"channels_first", channels_first},
      {"normalized_over_one_axis", normalized_over_one_axis},
      {"with_both_or_neither", with_both_or_neither},
      {"unpadded_average_as_exclusive", unpadded_average_as_exclusive},
      {"irregular_pool_as_volume", irregular_pool_as_volume},
      {"prelu_with_channels_first", prelu_with_channels_first},
      {"leaky_relu_as_prelu", leaky_relu_as_prelu},
      {"softplus_with_its_threshold", softplus_with_its_threshold},
  });
  return kHooks;
}

}  // namespace pirkit::versions
