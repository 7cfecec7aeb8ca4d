// Deformable convolution, as a sampling of the input for each tap of the kernel, and then a 1 x 1
// convolution over the samples. Deformable attention is a sampling too.

#include "decompose/families.h"

namespace pirkit {
namespace {

Ints pair_of(const OpView& op, std::string_view name) {
  Ints values = op.ints(name);
  if (values.size() != 2) refuse("it has {} {}, not 2", values.size(), name);
  return values;
}

/// Where each tap reads along the height (0) or the width (1): [B, taps, out height, out width].
/// `offsets` is [B, taps, 2, out height, out width].
Expr tap_positions(ExprBuilder& b, const OpView& op, Expr offsets, std::int64_t axis) {
  const auto along = [&](std::string_view name) {
    return pair_of(op, name)[static_cast<std::size_t>(axis)];
  };
  const Expr kernel_width = dim(op["filter"], 3);
  const Expr taps = b.range(0, dim(op["filter"], 2) * kernel_width);
  const Expr in_kernel = axis == 0 ? taps / kernel_width : taps % kernel_width;
  const Expr windows = b.range(0, dim(op["offset"], 2 + axis)) * along("strides");
  const Expr regular = along_axis(in_kernel * along("dilations") - along("paddings"), 0, 3) +
                       along_axis(windows, 1 + axis, 3);
  return gather(offsets, axis, 2) + cast(regular, offsets.dtype());
}

/// Reads `x` [B, C, H, W] bilinearly at [B, taps, positions], with zeros around it.
Expr sample_on_grid(ExprBuilder& b, Expr x, Expr rows, Expr columns) {
  const auto normalized = [&](Expr position, std::int64_t axis) {
    const Expr size = cast(dim(x, axis), x.dtype());
    return position * (2 / size) + (1 / size - 1);
  };
  const Expr grid = stack({normalized(columns, 3), normalized(rows, 2)}, 3);
  return b.op("grid_sample", {x, grid}, {{"align_corners", false}});
}

Exprs decompose_deformable_conv(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const Expr filter = op["filter"];
  const Expr taps = dim(filter, 2) * dim(filter, 3);
  const Expr out_size = shape_of(op["offset"], 2, 4);

  // Each group of channels that shares offsets becomes an image of its own.
  const std::int64_t offset_groups = op.integer("deformable_groups");
  const Expr images = offset_groups == 1 ? x : reshape(x, {-1, dim(x, 1) / offset_groups, 0, 0});
  const Expr offsets = reshape(op["offset"], {-1, taps, 2, out_size});
  const Expr rows = reshape(tap_positions(b, op, offsets, 0), {0, 0, -1});
  const Expr columns = reshape(tap_positions(b, op, offsets, 1), {0, 0, -1});
  Expr samples = sample_on_grid(b, images, rows, columns);
  if (op.has("mask")) samples = samples * reshape(op["mask"], {dim(images, 0), 1, taps, -1});

  const Expr stacked = reshape(samples, {-1, dim(x, 1) * taps, out_size});
  return {b.op("conv2d", {stacked, reshape(filter, {0, -1, 1, 1})},
               {{"groups", op.integer("groups")}})};
}

/// Each query of each head is a weighted sum of a few points of each level. `value` is [batch,
/// position, head, feature], with the positions of all levels in a row. The points are [batch,
/// query, head, level, point, 2], with x and y from 0 to 1.
Exprs decompose_deformable_attention(const OpView& op) {
  const bool is_detections = op.has("level_index");
  const Expr starts = to_index(op[is_detections ? "level_index" : "level_start_index"]);
  const Expr points = op["sampling_locations"];
  if (points.rank() != 6 || op["value"].rank() != 4) refuse("its operands have other ranks");
  if (points.size(3) == kDynamic) refuse("its number of levels is not known before the model runs");
  const auto by_head = [](Expr x) { return merge_axes(swap_axes(x, 1, 2), 0, 2); };
  const Expr features = swap_axes(by_head(op["value"]), 1, 2);
  Expr sum = op.builder().constant(0, features.dtype());
  for (const std::int64_t level : axes_between(0, points.size(3))) {
    const Exprs sizes = elements_of(assume(to_index(gather(op["spatial_shapes"], level)), {2}));
    const Expr start = gather(starts, level);
    const Expr image = reshape(narrow(features, 2, start, start + sizes[0] * sizes[1]),
                               {shape_of(features, 0, 2), sizes[0], sizes[1]});
    const Expr samples = apply("grid_sample", {image, by_head(gather(points, level, 3)) * 2 - 1},
                               {{"align_corners", false}});
    const Expr weights = unsqueeze(by_head(gather(op["attention_weights"], level, 3)), {1});
    sum = sum + reduce_sum(samples * weights, {3});
  }
  return {swap_axes(
      reshape(sum, {dim(points, 0), size_of_axes(op["value"], {2, 3}), dim(points, 1)}), 1, 2)};
}

}  // namespace

RewriteTable deformable_decompositions() {
  return {
      {"deformable_attention", decompose_deformable_attention},
      {"deformable_conv", decompose_deformable_conv},
  };
}

}  // namespace pirkit
