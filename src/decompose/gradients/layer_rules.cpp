// The gradients of convolutions, pools and other layers.

#include "decompose/gradients/sweep.h"
#include "decompose/layers/activations.h"
#include "decompose/layers/pooling.h"
#include "decompose/tensors/indexing.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

/// A convolution turns an *image* into *features*, and a transposed one goes the other way. This
/// is either, without padding.
Expr convolve(const OpView& op, const Window& window, Expr input, bool is_transposed) {
  const std::string name = strformat("conv{}d{}", window.rank(), is_transposed ? "_transpose" : "");
  return apply(name, {input, op["filter"]},
               {{"strides", window.strides},
                {"dilations", window.dilations},
                {"groups", op.integer("groups")}});
}

/// The product of the features with the windows of the padded image.
Expr filter_gradient(const OpView& op, const Window& window, Expr image, Expr features) {
  ExprBuilder& b = op.builder();
  const std::int64_t groups = op.integer("groups");
  // From [batch, channels, kernel, place, kernel, place] to [channels, kernel..., batch, place...].
  Ints order = {1};
  Ints summed = {0};
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const Expr within = b.range(0, window.kernel[i]) * window.dilations[i];
    const Expr places = unsqueeze(within, {1}) + positions(features, 2 + i) * window.strides[i];
    image = gather(image, places, 2 + 2 * i);
    order.push_back(2 + 2 * i);
    summed.push_back(3 + 2 * i);
  }
  order.insert(order.end(), summed.begin(), summed.end());
  const Expr terms = size_of_axes(features, other_axes(features, {1}));
  const Expr windows = reshape(transpose(image, order), {groups, -1, terms});
  const Expr rows = reshape(swap_axes(features, 0, 1), {groups, -1, terms});
  return reshape(matmul(rows, swap_axes(windows, 1, 2)), sizes_of(op["filter"]));
}

Exprs convolution_gradients(const Pullback& pullback) {
  const OpView& op = pullback.op;
  if (has_channels_last(op)) refuse("its channels come last");
  const Window window(op);
  const Expr x = op.input();
  const bool is_transposed = op.def().has_trait("transposed");
  const Expr image = window.padded(is_transposed ? pullback.out_grad() : x, &Window::padding_after);

  Exprs gradients(2);
  if (pullback.wanted[0]) {
    Expr whole = convolve(op, window, is_transposed ? image : pullback.out_grad(), !is_transposed);
    Exprs starts;
    Exprs ends;
    Ints unreached = {0, 0};  // The last window may end before the image does.
    for (std::int64_t i = 0; i < window.rank(); ++i) {
      starts.push_back(is_transposed ? op.builder().index(0) : window.padding_before(i));
      ends.push_back(starts.back() + dim(x, 2 + i));
      unreached.push_back(is_transposed ? 0 : window.strides[i] - 1);
    }
    whole = pad(whole, Ints(x.rank(), 0), unreached);
    gradients[0] = assume(slice(whole, axes_between(2, x.rank()), starts, ends), Ints(x.dims()));
  }
  if (pullback.wants("filter")) {
    gradients[1] = filter_gradient(op, window, image, is_transposed ? x : pullback.out_grad());
  }
  return gradients;
}

/// As in Paddle, the first of the equal largest elements of a window gets all of the gradient.
Exprs max_pool_gradient(const Pullback& pullback) {
  const OpView& op = pullback.op;
  if (op.text("pooling_type") != "max" || has_channels_last(op)) refuse("it is no plain max pool");
  const auto pool = [&](const Exprs& image) { return Exprs{first_maxima(op, image[0])}; };
  return pull_back({op["x"]}, pool, pullback.gradients);
}

/// As in Paddle, 0 counts as negative.
Exprs prelu_gradients(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const auto function = [&](const Exprs& given) {
    return Exprs{where(given[0] > 0, given[0], given[0] * prelu_slopes(op, given[1]))};
  };
  return pull_back({op["x"], op["alpha"]}, function, pullback.gradients);
}

/// As in Paddle, each row that equals the largest or the smallest of its group gets all of the
/// gradient.
Exprs extreme_of_groups_gradients(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const bool is_segment = op.is("segment_pool");
  if (parse_combine(op.text(is_segment ? "pooltype" : "reduce_op")) == Combine::Add)
    refuse("it adds");
  const Expr groups = without_unit_column(op[is_segment ? "segment_ids" : "dst_index"]);
  const Exprs inputs = op.has("y") ? Exprs{op["x"], op["y"]} : Exprs{op["x"]};
  const auto rows = [&](const Exprs& given) {
    return Exprs{is_segment ? given[0] : sent_messages(op, given.front(), given.back())};
  };
  const Expr is_extreme = rows(inputs)[0] == gather(pullback.out(), groups);
  return pull_back(inputs, rows, {where(is_extreme, gather(pullback.out_grad(), groups), 0)});
}

Exprs gammaincc_gradient(const Pullback& pullback) {
  if (pullback.wants("x")) refuse("its gradient by the shape parameter has no closed form");
  const Expr a = pullback.op["x"];
  const Expr y = pullback.op["y"];
  const Expr density = exp((a - 1) * log(y) - y - apply("lgamma", a));
  return {Expr(), summed_to(-pullback.out_grad() * density, y, {a})};
}

}  // namespace

GradientTable layer_gradients() {
  return {
      {"convolution", convolution_gradients},
      {"prelu", prelu_gradients},
      {"extreme_of_groups", extreme_of_groups_gradients},
      {"gammaincc", gammaincc_gradient},
      {"max_pool", max_pool_gradient},
  };
}

}  // namespace pirkit
