// Layers and detection ops that Paddle-Lite computes otherwise than Paddle does.

#include "pirkit/decompose.h"
#include "targets/lite/rewrites.h"

namespace pirkit::legacy {
namespace {

/// Paddle-Lite takes the larger of `x` and its multiple.
Exprs steep_leak_as_minimum(const OpView& op) {
  const double slope = op.real("negative_slope");
  return slope <= 1 ? Exprs() : Exprs{minimum(op["x"], op["x"] * slope)};
}

Exprs as_plain_transposed_convolution(const OpView& op) {
  return op.remake_as("conv2d_transpose");
}

/// Paddle-Lite normalises only images.
Exprs group_norm_on_an_image(const OpView& op) {
  const Expr x = op["x"];
  return x.rank() == 4 ? Exprs()
                       : Exprs{reshape(op.remake(reshape(x, {0, 0, -1, 1})).front(), sizes_of(x))};
}

/// Along any other axis, Paddle-Lite overflows on large logits.
Exprs softmax_along_the_last_axis(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("axis"));
  if (axis + 1 >= x.rank()) return {};
  return {move_axis(softmax(move_axis(x, axis, -1), -1), -1, axis)};
}

/// Paddle-Lite adapts the window of a maximum only in the op that also gives indices.
Exprs adaptive_maximum_with_index(const OpView& op) {
  if (op.text("pooling_type") != "max" || !op.flag("adaptive") || op.flag("global_pooling"))
    return {};
  const Ints sizes = op.ints("kernel_size");
  if (sizes == Ints{1, 1}) return {};
  return {apply("max_pool2d_with_index", op["x"], {{"kernel_size", sizes}, {"adaptive", true}})};
}

/// Paddle-Lite reads the ids as int64, and has no rank 0 to look up.
Exprs ids_as_int64(const OpView& op) {
  const Expr ids = op["x"];
  if (ids.rank() > 0 && ids.dtype() == DType::I64) return {};
  return {
      with_rank(op.remake(cast(at_least_1d(ids), DType::I64)).front(), op.result_type().rank())};
}

Exprs offsets_for_each_group(const OpView& op) {
  if (op.integer("groups") != op.integer("deformable_groups"))
    refuse("Paddle-Lite needs as many groups of offsets as of channels");
  return {};
}

/// Version 1 of the op is version 2 with a mask of ones.
Exprs with_mask(const OpView& op) {
  if (op.has("mask")) return {};
  Exprs sizes = sizes_of(op["offset"]);
  sizes.at(1) = floor_div(sizes.at(1), 2);
  op.set({"mask", op.builder().full(sizes, 1, op["offset"].dtype())});
  return {};
}

/// Paddle-Lite takes the height of the grid for its width too, which stretches every box sideways.
Exprs boxes_of_an_oblong_grid(const OpView& op) {
  const Expr x = op["x"];
  if (op.flag("iou_aware") || (x.size(2) == x.size(3) && x.size(2) != kDynamic)) return {};
  const Exprs found = op.remake({{"clip_bbox", false}});
  const Expr height = cast(dim(x, 2), x.dtype());
  const Expr ratio = flatten(height / cast(dim(x, 3), x.dtype()));
  const Expr one = full_like(ratio, 1);
  const Expr boxes = found[0] * concat({ratio, one, ratio, one}, 0);
  if (!op.flag("clip_bbox")) return {boxes, found[1]};
  const Expr corner = unsqueeze(flip(cast(op["img_size"], x.dtype()), {1}), {1}) - 1;
  return {concat({maximum(narrow(boxes, 2, 0, 2), 0), minimum(narrow(boxes, 2, 2, 4), corner)}, 2),
          found[1]};
}

/// An image without proposals gets a box of zeros with a score of zero. Paddle-Lite clears only the
/// first coordinate of that box.
Exprs placeholder_proposal_cleared(const OpView& op) {
  Exprs found = op.remake();
  const Expr left = abs(narrow(found[0], 1, 0, 1));
  found[0] = found[0] * cast(left + abs(found[1]) > 0, found[0].dtype());
  return found;
}

/// Paddle-Lite gives the indices as floats, whatever the program declares, and pads both axes
/// alike.
Exprs only_adaptive_without_index(const OpView& op) {
  return op.flag("adaptive") && !op.is_used("mask") ? Exprs() : decompose(op);
}

}  // namespace

RewriteTable lite_layer_rewrites() {
  return {
      {"steep_leak_as_minimum", steep_leak_as_minimum},
      {"as_plain_transposed_convolution", as_plain_transposed_convolution},
      {"group_norm_on_an_image", group_norm_on_an_image},
      {"softmax_along_the_last_axis", softmax_along_the_last_axis},
      {"adaptive_maximum_with_index", adaptive_maximum_with_index},
      {"ids_as_int64", ids_as_int64},
      {"offsets_for_each_group", offsets_for_each_group},
      {"with_mask", with_mask},
      {"boxes_of_an_oblong_grid", boxes_of_an_oblong_grid},
      {"placeholder_proposal_cleared", placeholder_proposal_cleared},
      {"only_adaptive_without_index", only_adaptive_without_index},
  };
}

}  // namespace pirkit::legacy
