// Convolutions, pools and normalisations, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/layer_forms.h"
#include "passes/effects.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// A start and an end for each axis.
Ints paddings_of(const Operation& op) {
  const Ints given = op.attr("paddings").as_ints();
  const std::size_t rank = op.short_name().ends_with("3d") ? 3 : 2;
  Ints both(2 * rank, 0);
  if (op.attr("padding_algorithm").as_string() == "VALID") return both;
  if (given.size() != rank && given.size() != both.size())
    refuse("it has {} paddings", given.size());
  for (std::size_t i = 0; i < both.size(); ++i) {
    both[i] = given[given.size() == rank ? i / 2 : i];
  }
  return both;
}

Ints pair_of(const Operation& op, std::string_view name, std::int64_t otherwise) {
  Ints pair = op.attr(name).as_ints();
  if (pair.empty()) return {otherwise, otherwise};
  if (pair.size() != 2) refuse("it needs two {}", name);
  return pair;
}

bool is_same_padded(const Operation& op) {
  return op.attr("padding_algorithm").as_string() == "SAME";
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

/// The window of a pool, or the sizes that an adaptive one gives. Empty if they are computed.
Ints window_of(const Operation& op) {
  if (op.has_attr("kernel_size")) return op.attr("kernel_size").as_ints();
  return constant_ints(op.operand(1)).value_or(Ints{});
}

bool slides(const Operation& pool) {
  return !pool.attr("adaptive").as_bool() && !pool.attr("global_pooling").as_bool();
}

/// OpenVINO takes a pool for global if some size of its result is 1. Two copies give two rows.
Values adaptive_pool_to_a_line(OpBuilder& b, Operation& op) {
  Ints sizes = window_of(op);
  if (!op.attr("adaptive").as_bool() || op.attr("global_pooling").as_bool()) return {};
  const auto lone = std::ranges::find(sizes, 1);
  if (lone == sizes.end() || std::ranges::count(sizes, 1) == std::ssize(sizes)) return {};
  const Expr x(b, op.operand(0));
  const std::int64_t axis = 2 + (lone - sizes.begin());
  *lone = 2;
  const Expr both(b, remake_on(concat({x, x}, axis), op, {{"kernel_size", sizes}}).front());
  return {both.slice(axis, 0, 1)};
}

/// `paddings_of`, also for a pool that is padded "SAME".
Ints pool_paddings(const Operation& op, Expr x, const Ints& window, const Ints& strides) {
  if (!is_same_padded(op)) return paddings_of(op);
  Ints paddings;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    const std::int64_t size = strides[i] == 1 ? 1 : x.dim(i + 2);
    if (size == kDynamic) refuse("its padding must be spelled out, and depends on a dynamic size");
    const std::int64_t total = std::max<std::int64_t>(window[i] - 1 - (size - 1) % strides[i], 0);
    paddings.insert(paddings.end(), {total / 2, total - total / 2});
  }
  return paddings;
}

/// Paddle 3 then gives an empty result. Paddle 2.6 fails, and OpenVINO gives one window.
Values some_window_fits(OpBuilder& /*b*/, Operation& op) {
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const Ints& dims = op.operand(0)->dims();
  if (!slides(op) || is_same_padded(op) || strides.size() != window.size()) return {};
  const Ints paddings = paddings_of(op);
  if (dims.size() != window.size() + 2 || paddings.size() != 2 * window.size()) return {};
  const std::size_t first = op.attr("data_format").as_string().ends_with('C') ? 1 : 2;
  for (std::size_t i = 0; i < window.size(); ++i) {
    const std::int64_t size = dims[first + i];
    const std::int64_t overhang = window[i] - size - paddings[2 * i] - paddings[2 * i + 1];
    const std::int64_t most = (strides[i] - 1) * (op.attr("ceil_mode").as_bool() ? 2 : 1);
    if (size > 0 && overhang > most) refuse("no window fits in its input");
  }
  return {};
}

/// OpenVINO cuts a window down to the static size of its input, and overlooks "SAME" padding there.
Values large_window_padded_explicitly(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  if (!slides(op) || !is_same_padded(op) || std::ssize(window) != x.rank() - 2) return {};
  if (strides.size() != window.size() || std::ranges::min(strides) < 1) return {};
  bool hangs_over = false;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    hangs_over = hangs_over || (x.dim(i + 2) != kDynamic && x.dim(i + 2) < window[i]);
  }
  if (!hangs_over) return {};
  const Ints paddings = pool_paddings(op, x, window, strides);
  return remake_on(x, op, {{"paddings", paddings}, {"padding_algorithm", "EXPLICIT"}});
}

/// Where padding counts in an average, Paddle counts as much of it at the end of an axis as there
/// is at the start, however far a window hangs over. That much becomes zeros.
Values padding_averaged_as_zeros(OpBuilder& b, Operation& op) {
  if (op.attr("pooling_type").as_string() != "avg" || op.attr("exclusive").as_bool() ||
      !slides(op)) {
    return {};
  }
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const bool fits = std::ssize(window) == x.rank() - 2 && strides.size() == window.size();
  if (!fits || std::ranges::min(strides) < 1)
    refuse("it needs a constant window, and a stride for each axis");
  const Ints paddings = pool_paddings(op, x, window, strides);
  const bool rounds_up = op.attr("ceil_mode").as_bool();

  Ints zeros(4, 0);
  Ints uncounted;
  for (std::size_t i = 0; i < paddings.size(); i += 2) {
    zeros.insert(zeros.end(), 2, paddings[i]);
    uncounted.insert(uncounted.end(),
                     {0, std::max<std::int64_t>(paddings[i + 1] - paddings[i], 0)});
  }
  if (!rounds_up && std::ranges::max(uncounted) == 0) return {};
  const Expr padded = x.with("pad", {x.constant(0)}, {{"paddings", zeros}});
  Expr y(b, remake_on(
                padded, op,
                {{"paddings", uncounted}, {"padding_algorithm", "EXPLICIT"}, {"exclusive", true}})
                .front());
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    if (paddings[2 * i + 1] >= paddings[2 * i]) continue;
    const std::int64_t slack =
        paddings[2 * i] + paddings[2 * i + 1] - window[i] + (rounds_up ? strides[i] - 1 : 0);
    const Expr last =
        floor_divide(x.size(i + 2) + size_literal(b, slack), size_literal(b, strides[i]));
    y = y.slice(i + 2, size_literal(b, 0), last + 1.0);
  }
  return {y};
}

/// Paddle gives one window to an input that is less than a stride too small for it, and OpenVINO
/// fails. Padding that does not count makes room, and the window that it may add is cut off.
Values room_for_one_window(OpBuilder& b, Operation& op) {
  if (!slides(op) || is_same_padded(op) || is_settled(op)) return {};
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const Ints paddings = paddings_of(op);
  if (std::ssize(window) != x.rank() - 2 || strides.size() != window.size()) return {};
  const bool counts_padding = op.attr("pooling_type").as_string() == "avg" &&
                              !op.attr("exclusive").as_bool() && std::ranges::max(paddings) > 0;
  const bool rounds_up = op.attr("ceil_mode").as_bool();
  if (counts_padding || paddings.size() != 2 * window.size()) return {};

  Ints roomy = paddings;
  Ints cut_axes;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    const std::int64_t least_size = window[i] - paddings[2 * i] - paddings[2 * i + 1];
    if (strides[i] < 2 || std::max<std::int64_t>(x.dim(i + 2), 1) >= least_size) continue;
    roomy[2 * i + 1] = std::min(roomy[2 * i + 1] + strides[i] - 1, window[i] - 1);
    cut_axes.push_back(i);
  }
  if (cut_axes.empty()) return {};
  const std::vector<Setting> changes = {
      {"paddings", roomy}, {"padding_algorithm", "EXPLICIT"}, {"exclusive", true}};
  Expr y(b, settled(remake_on(x, op, changes)).front());
  for (const std::int64_t i : cut_axes) {
    const std::int64_t slack =
        paddings[2 * i] + paddings[2 * i + 1] - window[i] + (rounds_up ? strides[i] - 1 : 0);
    const Expr reach = maximum(x.size(i + 2) + size_literal(b, slack), size_literal(b, 0));
    const Expr count = floor_divide(reach, size_literal(b, strides[i])) + 1.0;
    y = y.slice(i + 2, size_literal(b, 0), count);
  }
  return {y};
}

Values pool_without_index(OpBuilder& b, Operation& op) {
  if (op.result(1)->has_uses()) return {};
  const bool is_flat = op.is("pd_op.max_pool2d_with_index");
  return {b.value(is_flat ? "pool2d" : "pool3d", op.operands(),
                  {{"kernel_size", op.attr("kernel_size").as_ints()},
                   {"strides", op.attr("strides")},
                   {"paddings", op.attr("paddings")},
                   {"ceil_mode", op.attr("ceil_mode")},
                   {"exclusive", true},
                   {"data_format", is_flat ? "NCHW" : "NCDHW"},
                   {"pooling_type", "max"},
                   {"global_pooling", op.attr("global_pooling")},
                   {"adaptive", op.attr("adaptive")},
                   {"padding_algorithm", "EXPLICIT"}})};
}

Values rounded_up_pool_without_index(OpBuilder& b, Operation& op) {
  return op.attr("ceil_mode").as_bool() ? pool_without_index(b, op) : Values();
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

Values no_global_index(OpBuilder&, Operation& op) {
  const bool is_global = op.attr("global_pooling").as_bool() ||
                         std::ranges::count(op.attr("kernel_size").as_ints(), 1) > 0;
  if (is_global) refuse("OpenVINO gives no indices where it pools a whole axis");
  return {};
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

/// Paddle-Lite adapts the window of a maximum only in the op that also gives indices.
Values adaptive_maximum_with_index(OpBuilder& b, Operation& op) {
  const std::optional<Ints> sizes = constant_ints(op.operand(1));
  if (op.attr("pooling_type").as_string() != "max" || !op.attr("adaptive").as_bool()) return {};
  if (!sizes || op.attr("global_pooling").as_bool() || sizes == Ints{1, 1}) return {};
  return {b.value("max_pool2d_with_index", {op.operand(0)},
                  {{"kernel_size", *sizes}, {"adaptive", true}})};
}

Values even_padding_only(OpBuilder& b, Operation& op) {
  const Ints paddings = op.attr("paddings").as_ints();
  if (std::ranges::adjacent_find(paddings, std::not_equal_to()) == paddings.end()) return {};
  if (op.result(1)->has_uses()) refuse("Paddle-Lite pads both axes alike where it gives indices");
  return pool_without_index(b, op);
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
      {"adaptive_pool_to_a_line", adaptive_pool_to_a_line},
      {"padding_averaged_as_zeros", padding_averaged_as_zeros},
      {"pool_without_index", pool_without_index},
      {"rounded_up_pool_without_index", rounded_up_pool_without_index},
      {"inference_only", inference_only},
      {"dropout_as_scale", dropout_as_scale},
      {"with_scale_and_bias", with_scale_and_bias},
      {"circular_padding_as_concat", circular_padding_as_concat},
      {"group_norm_on_an_image", group_norm_on_an_image},
      {"no_global_index", no_global_index},
      {"unusual_padding_as_pad", unusual_padding_as_pad},
      {"large_epsilon_as_arithmetic", large_epsilon_as_arithmetic},
      {"adaptive_maximum_with_index", adaptive_maximum_with_index},
      {"some_window_fits", some_window_fits},
      {"large_window_padded_explicitly", large_window_padded_explicitly},
      {"room_for_one_window", room_for_one_window},
      {"softmax_along_the_last_axis", softmax_along_the_last_axis},
      {"even_padding_only", even_padding_only},
      {"static_filter_only", static_filter_only},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
