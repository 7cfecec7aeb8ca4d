// Convolutions, and the ops that cut an image into patches and put it together again.

#include <algorithm>

#include "decompose/layers/windows.h"

namespace pirkit {
namespace {

/// If the "SAME" padding depends on run-time sizes, a separate op pads the input first.
Exprs decompose_convolution(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Window window(op);
  if (!window.pads_at_run_time) return {};
  return op.remake(window.padded(op.input(), &Window::padding_after),
                   {{"padding_algorithm", "VALID"}, {"dilations", window.dilations}});
}

/// Computes the result without padding, and then crops or extends it to the size that is asked for.
Exprs decompose_transposed_convolution(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Window window(op);
  const bool is_sized =
      op.known_ints("output_size") != Ints{} || !op.ints("output_padding").empty();
  if (!window.is_padded() && !window.is_same_padded && !is_sized) return {};
  const Expr whole = op.remake({{"paddings", Ints(window.rank(), 0)},
                                {"padding_algorithm", "EXPLICIT"},
                                {"dilations", window.dilations},
                                {"output_padding", Ints{}},
                                {"output_size", Ints{}}})
                         .front();
  Exprs starts;
  Exprs ends;
  IntList added = {0, 0};
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const Expr extra = window.extra_length(i);
    starts.push_back(window.padding_before(i));
    ends.push_back(dim(whole, 2 + i) - window.padding_after(i) + extra);
    added.push_back(std::max<std::int64_t>(extra.integer().value_or(window.strides[i]), 0));
  }
  const Expr padded = pad(whole, Ints(whole.rank(), 0), added);
  return {slice(padded, axes_between(2, whole.rank()), starts, ends)};
}

Exprs decompose_convolution_with_bias(const OpView& op) {
  const std::string_view forward = op.input().rank() == 4 ? "depthwise_conv2d" : "conv3d";
  const Expr y =
      op.remake_as(op.def().has_trait("transposed") ? "conv2d_transpose" : forward).front();
  return {op.has("bias") ? y + along_axis(op["bias"], has_channels_last(op) ? -1 : 1, y.rank())
                         : y};
}

/// The attributes of `fold` and `unfold`, whose paddings are top, left, bottom and right.
struct Patches {
  explicit Patches(const OpView& op)
      : kernel(checked_sizes(op.ints("kernel_sizes"), 2, "kernel_sizes")),
        strides(checked_sizes(op.ints("strides"), 2, "strides")),
        dilations(checked_sizes(op.ints("dilations"), 2, "dilations")),
        pads(checked_sizes(op.ints("paddings"), 4, "paddings", 0)) {}

  std::int64_t area() const { return kernel[0] * kernel[1]; }
  /// The number of places at which a patch can start, in a padded length.
  Expr starts_in(Expr length, std::size_t i) const {
    return length - (kernel[i] - 1) * dilations[i];
  }

  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints pads;
};

Exprs decompose_unfold(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Patches patches(op);
  const Expr x = op["x"];
  const Ints& pads = patches.pads;
  const Expr padded = pad(x, {0, 0, pads[0], pads[1]}, {0, 0, pads[2], pads[3]});
  const auto positions = [&](std::size_t i) {
    const Expr within = b.range(0, patches.kernel[i]) * patches.dilations[i];
    return unsqueeze(within, {1}) +
           b.range(0, patches.starts_in(dim(padded, 2 + i), i), patches.strides[i]);
  };
  const Expr picked = gather(gather(padded, positions(0), 2), positions(1), 4);
  return {reshape(transpose(picked, {0, 1, 2, 4, 3, 5}), {0, dim(x, 1) * patches.area(), -1})};
}

/// A transposed convolution whose filters each put one element in its place.
Exprs decompose_fold(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Patches patches(op);
  const Expr x = op["x"];
  const Ints sizes = checked_sizes(op.ints("output_sizes"), 2, "output_sizes");
  const auto count = [&](std::size_t i) {
    const Expr length = b.index(sizes[i] + patches.pads[i] + patches.pads[2 + i]);
    return ceil_div(patches.starts_in(length, i), patches.strides[i]);
  };
  const Expr places = b.range(0, patches.area());
  const Expr filters = reshape(cast(unsqueeze(places, {1}) == places, x.dtype()),
                               {patches.area(), 1, patches.kernel});
  const Expr planes =
      b.op("conv2d_transpose", {reshape(x, {-1, patches.area(), count(0), count(1)}), filters},
           {{"dilations", patches.dilations}, {"strides", patches.strides}});
  const Expr starts = b.ints({patches.pads[0], patches.pads[1]});
  const Expr cropped =
      slice(pad(planes, Ints(4, 0), {0, 0, patches.strides}), {2, 3}, starts, starts + sizes);
  return {reshape(cropped, {dim(x, 0), dim(x, 1) / patches.area(), sizes})};
}

}  // namespace

RewriteTable convolution_decompositions() {
  return {
      {"convolution", decompose_convolution},
      {"transposed_convolution", decompose_transposed_convolution},
      {"convolution_with_bias", decompose_convolution_with_bias},
      {"unfold", decompose_unfold},
      {"fold", decompose_fold},
  };
}

}  // namespace pirkit
