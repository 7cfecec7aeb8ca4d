// Convolutions and pools, on images whose channels come first.

#include <algorithm>

#include "decompose/layers/pooling.h"
#include "targets/onnx/hooks.h"
#include "targets/onnx/unread_results.h"

namespace pirkit::onnx {
namespace {

std::vector<Setting> attributes_of(const Window& window) {
  Ints pads = window.before;
  pads.insert(pads.end(), window.after.begin(), window.after.end());
  // Where Paddle's "SAME" stops at no padding, ONNX's goes on and crops.
  if (window.pads_at_run_time && !window.leaves_no_gaps())
    refuse("its padding is known only at run time");
  return {{"kernel_shape", window.kernel},
          {"strides", window.strides},
          window.pads_at_run_time ? Setting{"auto_pad", "SAME_UPPER"} : Setting{"pads", pads}};
}

Expr convolve(Graph& g, std::string_view name, const OpView& op, const Window& window,
              const Ints& output_padding = {}) {
  std::vector<Setting> attributes = attributes_of(window);
  attributes.push_back({"dilations", window.dilations});
  attributes.push_back({"group", checked_sizes(op.ints("groups"), 1, "groups")[0]});
  if (std::ranges::count(output_padding, 0) < std::ssize(output_padding)) {
    attributes.push_back({"output_padding", output_padding});
  }
  return g.node(name, {op.input(), op["filter"]}, attributes);
}

Exprs lower_convolution(Graph& g, const OpView& op) {
  return {convolve(g, "Conv", op, Window(op))};
}

Exprs lower_transposed_convolution(Graph& g, const OpView& op) {
  const Window window(op);
  Ints extra;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    extra.push_back(window.extra_length(i).integer().value_or(-1));
    if (window.pads_at_run_time || extra[i] < 0 || extra[i] >= window.strides[i])
      refuse("ONNX cannot give its result this size");
  }
  return {convolve(g, "ConvTranspose", op, window, extra)};
}

Exprs lower_deformable_conv(Graph& g, const OpView& op) {
  const auto pair = [&](std::string_view name) { return checked_sizes(op.ints(name), 2, name, 0); };
  const Ints pads = pair("paddings");
  return {g.node("DeformConv", {op["x"], op["filter"], op["offset"], Expr(), op["mask"]},
                 {{"dilations", pair("dilations")},
                  {"group", op.integer("groups")},
                  {"offset_group", op.integer("deformable_groups")},
                  {"pads", Ints{pads[0], pads[1], pads[0], pads[1]}},
                  {"strides", pair("strides")}})};
}

/// The same windows without `ceil_mode`, whose meaning differs between Paddle, ONNX's releases and
/// the runtimes.
Window native_window(const OpView& op) {
  if (!slides(op)) refuse("its windows are not of one size");
  Window window(op);
  if (window.may_lie_in_padding()) refuse("a window may lie wholly in the padding");
  for (std::int64_t i = 0; !window.pads_at_run_time && i < window.rank(); ++i) {
    window.after[i] = window.most_after(i);
  }
  return window;
}

Exprs lower_pool(Graph& g, const OpView& op) {
  const Expr image = op["x"];
  const std::string& kind = op.text("pooling_type");
  if (kind != "max" && kind != "avg") fail_invalid("pooling_type must be max or avg");
  if (op.flag("global_pooling") ||
      (op.flag("adaptive") && op.known_ints("kernel_size") == Ints(image.rank() - 2, 1))) {
    return {g.node(kind == "max" ? "GlobalMaxPool" : "GlobalAveragePool", {image})};
  }
  const Window window = native_window(op);
  std::vector<Setting> attributes = attributes_of(window);
  if (kind == "max") return {g.node("MaxPool", {image}, attributes)};
  const bool counts = counts_padding(op, window);
  if (counts && (window.pads_at_run_time ||
                 !std::ranges::equal(window.after, window.before, std::less_equal()))) {
    refuse("ONNX would count more padding than Paddle does");
  }
  attributes.push_back({"count_include_pad", counts});
  return {g.node("AveragePool", {image}, attributes)};
}

Exprs lower_max_pool_with_index(Graph& g, const OpView& op) {
  const Expr image = op["x"];
  const Exprs found = with_both_read(
      g, op, g.node_with_results(2, "MaxPool", {image}, attributes_of(native_window(op))));
  return {found[0], assume(found[1], op.result_type().dims()) %
                        size_of_axes(image, axes_between(2, image.rank()))};
}

}  // namespace

HookTable<Lowering> convolution_lowerings() {
  return {
      {"convolution", lower_convolution},
      {"transposed_convolution", lower_transposed_convolution},
      {"deformable_conv", lower_deformable_conv},
      {"pool", lower_pool},
      {"max_pool_with_index", lower_max_pool_with_index},
  };
}

}  // namespace pirkit::onnx
