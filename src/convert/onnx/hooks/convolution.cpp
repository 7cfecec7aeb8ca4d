// Convolutions, and the ops that cut an image into patches and put it together again.

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/windows.h"

namespace pirkit::onnx {
namespace {

Window window_of(const SourceOp& op, Term image, Term filter) {
  if (filter.rank() != image.rank() || image.rank() < 3) {
    fail_invalid("the filter's rank does not fit the input's");
  }
  const Ints kernel(filter.dims().begin() + 2, filter.dims().end());
  if (!is_static(kernel)) refuse("the size of its kernel is not known before the model runs");
  return {op, image, kernel};
}

Term convolve(std::string_view name, const SourceOp& op, Term image, const Window& window,
              const Ints& output_padding = {}) {
  std::vector<Setting> attributes = window.attributes();
  attributes.push_back({"dilations", window.dilations});
  attributes.push_back({"group", checked_sizes({op.integer("groups")}, 1, "groups")[0]});
  if (std::ranges::count(output_padding, 0) < std::ssize(output_padding)) {
    attributes.push_back({"output_padding", output_padding});
  }
  return image.graph().op(name, {image, op["filter"]}, attributes);
}

Window without_padding(Window window) {
  window.before = window.after = Ints(window.rank(), 0);
  window.pads_at_run_time = false;
  return window;
}

Results lower_convolution(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  Term image = layout.to_onnx(op["input"]);
  Window window = window_of(op, image, op["filter"]);
  // Where Paddle's "SAME" stops at no padding, ONNX's goes on and crops.
  if (window.pads_at_run_time && !window.leaves_no_gaps()) {
    Terms before;
    Terms after;
    for (std::int64_t i = 0; i < window.rank(); ++i) {
      before.push_back(window.padding_before(image, i));
      after.push_back(window.padding_after(image, i));
    }
    image = pad_image(image, before, after);
    window = without_padding(window);
  }
  return {layout.to_paddle(convolve("Conv", op, image, window))};
}

/// For each spatial axis, by how much the result is longer than the padding alone would leave it.
Terms extra_lengths(const SourceOp& op, Term image, const Window& window) {
  const Term wanted = op.int_list("output_size");
  const Ints given = op.ints("output_padding");
  const Ints extra = given.empty() ? Ints(window.rank(), 0)
                                   : checked_sizes(given, window.rank(), "output_padding", 0);
  Terms lengths;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const Term natural = (dim(image, 2 + i) - 1) * window.strides[i] + window.reach(i) -
                         window.padding_before(image, i) - window.padding_after(image, i);
    lengths.push_back(wanted.size(0) == 0 ? image.graph().constant(extra[i], DType::I64)
                                          : gather(wanted, i) - natural);
  }
  return lengths;
}

Term convolve_transposed(const SourceOp& op, Term image) {
  const Window window = window_of(op, image, op["filter"]);
  const Terms extra = extra_lengths(op, image, window);
  const std::optional<Ints> known = image.graph().ints(extra).ints();
  const auto is_within = [](std::int64_t length, std::int64_t stride) {
    return length >= 0 && length < stride;
  };
  if (!window.pads_at_run_time && known && std::ranges::equal(*known, window.strides, is_within)) {
    return convolve("ConvTranspose", op, image, window, *known);
  }
  Terms starts;
  Terms ends;
  Terms nothing(window.rank(), image.graph().constant(0, DType::I64));
  const Term whole = convolve("ConvTranspose", op, image, without_padding(window));
  Terms added;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    starts.push_back(window.padding_before(image, i));
    ends.push_back(dim(whole, 2 + i) - window.padding_after(image, i) + extra[i]);
    added.push_back(maximum(extra[i], 0));
  }
  return slice(pad_image(whole, nothing, added), axes_between(2, image.rank()), starts, ends);
}

Results lower_transposed_convolution(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const Term y = convolve_transposed(op, layout.to_onnx(op["x"]));
  return {layout.to_paddle(op.has("bias") ? y + along_axis(op["bias"], 1, y.rank()) : y)};
}

/// The attributes of `fold` and `unfold`, whose paddings are top, left, bottom and right.
struct Patches {
  explicit Patches(const SourceOp& op)
      : kernel(checked_sizes(op.ints("kernel_sizes"), 2, "kernel_sizes")),
        strides(checked_sizes(op.ints("strides"), 2, "strides")),
        dilations(checked_sizes(op.ints("dilations"), 2, "dilations")),
        pads(checked_sizes(op.ints("paddings"), 4, "paddings", 0)) {}

  std::int64_t area() const { return kernel[0] * kernel[1]; }
  /// The number of places at which a patch can start, in a padded length.
  Term starts_in(Term length, std::size_t i) const {
    return length - (kernel[i] - 1) * dilations[i];
  }

  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints pads;
};

Results lower_unfold(Graph& g, const SourceOp& op) {
  const Patches patches(op);
  const Term x = op["x"];
  const Ints& pads = patches.pads;
  const Term padded = pad(x, {0, 0, pads[0], pads[1]}, {0, 0, pads[2], pads[3]});
  const auto positions = [&](std::size_t i) {
    const Term within = g.range(0, patches.kernel[i]) * patches.dilations[i];
    return unsqueeze(within, {1}) +
           g.range(0, patches.starts_in(dim(padded, 2 + i), i), patches.strides[i]);
  };
  const Term picked = gather(gather(padded, positions(0), 2), positions(1), 4);
  return {reshape(transpose(picked, {0, 1, 2, 4, 3, 5}), {0, dim(x, 1) * patches.area(), -1})};
}

Results lower_fold(Graph& g, const SourceOp& op) {
  const Patches patches(op);
  const Term x = op["x"];
  const Ints sizes = checked_sizes(op.ints("output_sizes"), 2, "output_sizes");
  std::vector<Setting> attributes = {{"dilations", patches.dilations},
                                     {"strides", patches.strides}};
  if (g.opset() >= 18) {
    attributes.push_back({"pads", patches.pads});
    return {assume(g.op("Col2Im", {x, sizes, patches.kernel}, attributes), Ints(4, kDynamic))};
  }
  // A transposed convolution whose filters each put one element in its place.
  const auto count = [&](std::size_t i) {
    const Term length = g.constant(sizes[i] + patches.pads[i] + patches.pads[2 + i], DType::I64);
    return ceil_div(patches.starts_in(length, i), patches.strides[i]);
  };
  const Term places = g.range(0, patches.area());
  const Term filters =
      reshape(cast(unsqueeze(places, {1}) == places, x.dtype()), {-1, 1, patches.kernel});
  const Term planes = g.op(
      "ConvTranspose", {reshape(x, {-1, patches.area(), count(0), count(1)}), filters}, attributes);
  const Term starts = g.ints({patches.pads[0], patches.pads[1]});
  const Term cropped =
      slice(pad(planes, Ints(4, 0), {0, 0, patches.strides}), {2, 3}, starts, starts + sizes);
  return {reshape(cropped, {dim(x, 0), dim(x, 1) / patches.area(), sizes})};
}

}  // namespace

HookTable<Lowering> convolution_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"convolution", lower_convolution},
      {"transposed_convolution", lower_transposed_convolution},
      {"unfold", lower_unfold},
      {"fold", lower_fold},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
