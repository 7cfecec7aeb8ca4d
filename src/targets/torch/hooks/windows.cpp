// Convolutions, pools and interpolations, on images whose channels come first.

#include "decompose/layers/windows.h"

#include <algorithm>

#include "decompose/layers/interpolation.h"
#include "decompose/layers/pooling.h"
#include "support/format.h"
#include "targets/torch/bias.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

/// As a layer if the filter can be its weight, and otherwise as a function.
void give_convolution(Translator& t, const OpView& op, const Window& window, Expr image,
                      const std::vector<Argument>& options) {
  const Expr filter = op["filter"];
  const bool is_transposed = op.has("output_padding");
  const std::int64_t groups = checked_sizes(op.ints("groups"), 1, "groups")[0];
  Ints channels = {filter.size(1) * groups, filter.size(0)};
  if (is_transposed) std::swap(channels[0], channels[1]);
  Member layer = {Member::Kind::Layer,
                  "conv",
                  strformat("nn.Conv{}{}d", is_transposed ? "Transpose" : "", window.rank()),
                  {{"in_channels", std::to_string(channels[0])},
                   {"out_channels", std::to_string(channels[1])},
                   {"kernel_size", same_or_tuple(window.kernel)},
                   {"stride", same_or_tuple(window.strides), "1"}}};
  layer.arguments.insert(layer.arguments.end(), options.begin(), options.end());
  layer.arguments.push_back({"dilation", same_or_tuple(window.dilations), "1"});
  layer.arguments.push_back({"groups", std::to_string(groups), "1"});
  if (give_layer_with_bias(t, op, layer, {"weight", t.parameter(filter), filter.dims()}, 1, image))
    return;
  std::vector<Code> arguments = t.tensors({image, filter});
  for (const Argument& each : layer.arguments) {
    if (each.default_value)
      arguments.push_back(keyword(each.name, each.value, *each.default_value));
  }
  t.give(op, call(strformat("F.conv{}{}d", is_transposed ? "_transpose" : "", window.rank()),
                  arguments));
}

void write_convolution(Translator& t, const OpView& op) {
  const Window window(op);
  const bool is_even = !window.pads_at_run_time && window.before == window.after;
  const Expr image = is_even ? op.input() : window.padded(op.input(), &Window::padding_after);
  give_convolution(t, op, window, image,
                   {{"padding", is_even ? same_or_tuple(window.before) : "0", "0"}});
}

void write_transposed_convolution(Translator& t, const OpView& op) {
  const Window window(op);
  Ints extra;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const std::optional<std::int64_t> length = window.extra_length(i).integer();
    extra.push_back(length ? *length + window.before[i] - window.after[i] : -1);
    if (window.pads_at_run_time || extra[i] < 0 || extra[i] >= window.strides[i])
      refuse("PyTorch cannot give its result this size");
  }
  give_convolution(t, op, window, op.input(),
                   {{"padding", same_or_tuple(window.before), "0"},
                    {"output_padding", same_or_tuple(extra), "0"}});
}

Code adaptive_size_code(const OpView& op) {
  if (op.flag("global_pooling")) return "1";
  const Ints sizes = op.ints("kernel_size");
  if (std::ranges::min(sizes) < 1) refuse("it keeps a size");
  return same_or_tuple(sizes);
}

void write_pool(Translator& t, const OpView& op) {
  const Expr image = op["x"];
  const std::string& kind = op.text("pooling_type");
  if (kind != "max" && kind != "avg") fail_invalid("pooling_type must be max or avg");
  const std::string function = strformat("{}_pool{}d", kind, image.rank() - 2);
  if (!slides(op))
    return t.give(op, call("F.adaptive_" + function, {t.tensor(image), adaptive_size_code(op)}));
  const Window window(op);
  if (window.pads_at_run_time || window.before != window.after || window.may_lie_in_padding())
    refuse("PyTorch pads otherwise");
  bool may_be_too_short = false;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    if (2 * window.before[i] > window.kernel[i]) refuse("PyTorch pads by half a window at most");
    if (kind == "avg" && window.rank() == 3 && window.is_padded() &&
        image.size(2 + i) < window.kernel[i])
      refuse("PyTorch wants a whole window within a volume");
    const std::int64_t least_size = std::max<std::int64_t>(image.size(2 + i), 1);
    may_be_too_short |=
        window.strides[i] > 1 && least_size + 2 * window.before[i] < window.kernel[i];
  }
  const bool omits_padding = kind == "avg" && window.is_padded() && !counts_padding(op, window);
  std::vector<Code> arguments = {
      t.tensor(image),
      same_or_tuple(window.kernel),
      keyword("stride", same_or_tuple(window.strides), same_or_tuple(window.kernel)),
      keyword("padding", same_or_tuple(window.before), "0"),
      keyword("ceil_mode", window.rounds_up),
      keyword("count_include_pad", !omits_padding, true)};
  if (!may_be_too_short || window.rounds_up) return t.give(op, call("F." + function, arguments));
  arguments.insert(arguments.begin(), "F." + function);
  t.give(op, call("pool", arguments));
}

void write_interpolate(Translator& t, const OpView& op) {
  using Method = Interpolation::Method;
  const Interpolation how(op);
  const Code image = t.tensor(op["x"]);
  // Other scales place the samples otherwise than the sizes do.
  const bool goes_by_sizes =
      !how.is_scaled() || how.enlarges_by_whole_factors() || how.aligns_corners();
  if (!goes_by_sizes || (how.method() == Method::Nearest && how.aligns_corners()))
    refuse("PyTorch samples otherwise");
  std::vector<Code> sizes;
  bool may_give_lone_sample = false;
  for (std::int64_t i = 0; i < how.rank(); ++i) {
    sizes.push_back(t.number(how.size(i)));
    may_give_lone_sample |= !how.is_scaled() && how.size(i).integer().value_or(1) == 1;
  }
  const Code size =
      how.enlarges_by_whole_factors()
          ? keyword("scale_factor",
                    same_or_tuple(op.builder().index(how.fixed_scales()).ints().value()))
          : tuple_of(sizes);
  if (how.method() == Method::Nearest) return t.give(op, call("F.interpolate", {image, size}));
  if (!how.aligns_corners() && !how.aligns_centres())
    return t.give(op, call("interpolate_from_origin", {image, tuple_of(sizes)}));

  constexpr std::array kLinearModes = {"linear", "bilinear", "trilinear"};
  const Code mode = python::string_literal(
      how.method() == Method::Cubic ? "bicubic" : kLinearModes.at(how.rank() - 1));
  if (may_give_lone_sample && how.aligns_centres() && !how.centres_lone_sample()) {
    if (how.method() == Method::Cubic) refuse("PyTorch takes a lone sample from the centre");
    return t.give(op, call("interpolate", {image, size, mode}));
  }
  t.give(op, call("F.interpolate", {image, size, keyword("mode", mode),
                                    keyword("align_corners", how.aligns_corners())}));
}

}  // namespace

HookTable<Form> window_forms() {
  return {
      {"convolution", write_convolution},
      {"transposed_convolution", write_transposed_convolution},
      {"pool", write_pool},
      {"interpolate", write_interpolate},
  };
}

}  // namespace pirkit::torch
