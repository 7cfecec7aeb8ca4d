// Sampling at given places, and moving elements between channels, space and time.

#include "decompose/layers/resampling.h"

#include <algorithm>

#include "decompose/layers/windows.h"

namespace pirkit {
namespace {

/// `x` folded back into [low, high], as between two mirrors.
Expr reflected(Expr x, Expr low, Expr high) {
  const Expr period = maximum((high - low) * 2, 1);
  const Expr phase = abs(x - low) - floor(abs(x - low) / period) * period;
  return minimum(phase, period - phase) + low;
}

/// A grid's coordinates on one axis of the image, from [-1, 1] to elements.
Expr grid_places(const OpView& op, Expr coordinates, Expr size) {
  const Expr last = size - 1;
  const bool aligns_corners = op.flag("align_corners");
  const Expr places =
      aligns_corners ? (coordinates + 1) * (last * 0.5) : (coordinates + 1) * (size * 0.5) - 0.5;
  const std::string& padding = op.text("padding_mode");
  if (padding == "zeros") return places;
  if (padding == "border") return clip(places, 0, last);
  if (padding != "reflection") refuse("its padding mode is unknown");
  const Expr margin = size.builder().constant(aligns_corners ? 0 : 0.5, size.dtype());
  return clip(reflected(places, -margin, last + margin), 0, last);
}

/// The elements of each plane of `image` at whole `places`, and 0 outside it: [N, C, points].
Expr sample_whole(Expr image, const Exprs& places) {
  ExprBuilder& b = image.builder();
  Expr offsets = b.index(0);
  Expr is_inside = b.constant(true, DType::Bool);
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Expr place = places[axis - 2];
    is_inside = is_inside && place >= 0 && place < cast(dim(image, axis), place.dtype());
    offsets = offsets * dim(image, axis) + to_index(where(is_inside, place, 0));
  }
  const Expr indices = expand(offsets, {dim(offsets, 0), dim(image, 1), dim(offsets, 2)});
  return where(is_inside, take_along(merge_axes(image, 2, image.rank()), indices, 2), 0);
}

/// Interpolates on the spatial axes from `first` on; on those before it, `places` are whole.
Expr sample_linear(Expr image, Exprs places, std::size_t first = 0) {
  if (first == places.size()) return sample_whole(image, places);
  const Expr fraction = places[first] - floor(places[first]);
  places[first] = floor(places[first]);
  const Expr below = sample_linear(image, places, first + 1);
  places[first] = places[first] + 1;
  return below * (1 - fraction) + sample_linear(image, places, first + 1) * fraction;
}

Exprs decompose_grid_sample(const OpView& op) {
  const Expr image = op["x"];
  const Expr grid = op["grid"];
  if (image.rank() != 4 && image.rank() != 5) fail_invalid("the input must have rank 4 or 5");
  const bool is_nearest = op.text("mode") == "nearest";
  const Expr points = unsqueeze(merge_axes(grid, 1, grid.rank() - 1), {1});
  Exprs places;
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Expr coordinates = gather(points, image.rank() - 1 - axis, 3);
    const Expr place = grid_places(op, coordinates, cast(dim(image, axis), grid.dtype()));
    places.push_back(is_nearest ? apply("round", place) : place);
  }
  const Expr samples = is_nearest ? sample_whole(image, places) : sample_linear(image, places);
  return {reshape(samples, {0, 0, shape_of(grid, 1, -1)})};
}

Exprs decompose_grid_sample_half_away(const OpView& op) {
  if (op.text("mode") != "nearest") refuse("its mode is not nearest");
  return {sample_nearest(op, Halves::AwayFromZero)};
}

Exprs decompose_affine_grid(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr theta = op["input"];
  const std::int64_t rank =
      theta.size(1) != kDynamic ? theta.size(1) : op.int_list("output_shape").size(0) - 2;
  if (rank != 2 && rank != 3) fail_invalid("the grid must have 2 or 3 dimensions");
  const Expr sizes = assume(narrow(op.int_list("output_shape"), 0, 2, 2 + rank), {rank});

  // The last spatial axis is the first coordinate.
  Exprs coordinates;
  for (std::int64_t i = rank - 1; i >= 0; --i) {
    const Expr count = cast(gather(sizes, i), theta.dtype());
    const Expr numbers = cast(b.range(0, gather(sizes, i)), theta.dtype());
    const Expr line =
        op.flag("align_corners") ? numbers * (2 / (count - 1)) : (numbers * 2 + 1) / count;
    coordinates.push_back(flatten(expand(along_axis(line - 1, i, rank), sizes)));
  }
  coordinates.push_back(full_like(coordinates.front(), 1));
  const Expr moved = matmul(stack(coordinates, 1), swap_axes(theta, 1, 2));
  return {reshape(moved, {0, sizes, rank})};
}

std::int64_t positive(const OpView& op, std::string_view name) {
  return checked_sizes({op.integer(name)}, 1, name)[0];
}

Exprs decompose_pixel_shuffle(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Expr x = op["x"];
  const std::int64_t factor = positive(op, "upscale_factor");
  const Expr channels = floor_div(dim(x, 1), factor * factor);
  const Expr blocks = reshape(x, {dim(x, 0), channels, factor, factor, shape_of(x, 2)});
  return {reshape(transpose(blocks, {0, 1, 4, 2, 5, 3}),
                  {dim(x, 0), channels, dim(x, 2) * factor, dim(x, 3) * factor})};
}

Exprs decompose_pixel_unshuffle(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Expr x = op["x"];
  const std::int64_t factor = positive(op, "downscale_factor");
  const Expr height = dim(x, 2) / factor;
  const Expr width = dim(x, 3) / factor;
  const Expr blocks =
      transpose(reshape(x, {0, 0, height, factor, width, factor}), {0, 1, 3, 5, 2, 4});
  return {reshape(blocks, {0, dim(x, 1) * (factor * factor), height, width})};
}

Exprs decompose_channel_shuffle(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t groups = positive(op, op.has("group") ? "group" : "groups");
  const std::int64_t axis = has_channels_last(op) ? -1 : 1;
  const Expr order = transpose(reshape(positions(x, axis), {groups, -1}), {1, 0});
  return {gather(x, flatten(order), axis)};
}

Exprs decompose_temporal_shift(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Expr x = operand_of_rank(op, "x", 4);
  const std::int64_t frames = positive(op, "seg_num");
  if (x.size(0) != kDynamic && x.size(0) % frames != 0)
    fail_invalid("{} images are no whole number of clips of {}", x.size(0), frames);
  const Expr clips = merge_axes(reshape(x, {-1, frames, shape_of(x, 1)}), 3, 5);
  const Expr padded = pad(clips, {0, 1, 0, 0}, {0, 1, 0, 0});
  const Expr count = cast(dim(x, 1), DType::F32);
  const Expr channel = unsqueeze(positions(x, 1), {1});
  const Expr later = where(channel < to_index(count * 2 * op.real("shift_ratio")),
                           narrow(padded, 1, 2, kEnd), clips);
  const Expr shifted = where(channel < to_index(count * op.real("shift_ratio")),
                             narrow(padded, 1, 0, frames), later);
  return {reshape(shifted, sizes_of(x))};
}

}  // namespace

Expr sample_nearest(const OpView& op, Halves halves) {
  const Expr x = op["x"];
  if (x.rank() != 4 && x.rank() != 5) refuse("it samples {}", to_string(x.type()));
  // A grid has the last axis first.
  Exprs spatial = sizes_of(x, 2);
  std::ranges::reverse(spatial);
  const Expr sizes = cast(op.builder().ints(spatial), op["grid"].dtype());
  const Expr last = sizes - 1;
  const Expr place = grid_places(op, op["grid"], sizes);
  Expr pixel = round_to_whole(place, halves);
  // For volumes, the releases that round halves away from zero test the bounds before they round.
  if (halves == Halves::AwayFromZero && x.rank() == 5)
    pixel = where(place < 0 || place > last, -2, pixel);
  // The new grid points a quarter of a pixel inward of each centre, far from any half or bound.
  const Expr aim = pixel + apply("sign", last * 0.5 - pixel) * 0.25;
  return apply("grid_sample", {x, (aim * 2 + 1) / sizes - 1},
               {{"mode", "nearest"}, {"padding_mode", "zeros"}, {"align_corners", false}});
}

RewriteTable resampling_decompositions() {
  return {
      {"grid_sample", decompose_grid_sample},
      {"grid_sample_half_away", decompose_grid_sample_half_away},
      {"affine_grid", decompose_affine_grid},
      {"pixel_shuffle", decompose_pixel_shuffle},
      {"pixel_unshuffle", decompose_pixel_unshuffle},
      {"channel_shuffle", decompose_channel_shuffle},
      {"temporal_shift", decompose_temporal_shift},
  };
}

}  // namespace pirkit
