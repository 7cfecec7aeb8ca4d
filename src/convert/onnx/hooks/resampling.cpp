// Sampling at given places, and moving elements between channels, space and time.

#include <array>

#include "convert/onnx/hooks/windows.h"

namespace pirkit::onnx {
namespace {

/// A coordinate of a grid from which no element is in reach, however small the image.
constexpr double kFarOutside = 4;

/// `x` folded back into [low, high], as between two mirrors.
Term reflected(Term x, Term low, Term high) {
  const Term period = (high - low) * 2;
  const Term phase = abs(x - low) - floor(abs(x - low) / period) * period;
  return where(period == 0, low, minimum(phase, period - phase) + low);
}

/// A grid's coordinates on one axis of the image, from [-1, 1] to elements.
Term grid_places(const SourceOp& op, Term coordinates, Term size) {
  const Term last = size - 1;
  const bool aligns_corners = op.flag("align_corners");
  const Term places =
      aligns_corners ? (coordinates + 1) * (last * 0.5) : (coordinates + 1) * (size * 0.5) - 0.5;
  const std::string& padding = op.text("padding_mode");
  if (padding == "zeros") return places;
  if (padding == "border") return clip(places, 0, last);
  const Term margin = size.graph().constant(aligns_corners ? 0 : 0.5, size.dtype());
  return clip(reflected(places, -margin, last + margin), 0, last);
}

/// The elements of each plane of `image` at whole `places`, and 0 outside it: [N, C, points].
Term sample_whole(Term image, const Terms& places) {
  Graph& g = image.graph();
  Term offsets = g.constant(0, DType::I64);
  Term is_inside = g.constant(true, DType::Bool);
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Term place = places[axis - 2];
    is_inside = is_inside && place >= 0 && place < cast(dim(image, axis), place.dtype());
    offsets = offsets * dim(image, axis) + cast(place, DType::I64);
  }
  const Term indices = expand(where(is_inside, offsets, 0), {1, dim(image, 1), 1});
  return where(is_inside,
               g.op("GatherElements", {reshape(image, {0, 0, -1}), indices}, {{"axis", 2}}), 0);
}

/// Interpolates on the spatial axes from `first` on; on those before it, `places` are whole.
Term sample_linear(Term image, Terms places, std::size_t first = 0) {
  if (first == places.size()) return sample_whole(image, places);
  const Term fraction = places[first] - floor(places[first]);
  places[first] = floor(places[first]);
  const Term below = sample_linear(image, places, first + 1);
  places[first] = places[first] + 1;
  return below * (1 - fraction) + sample_linear(image, places, first + 1) * fraction;
}

Results lower_grid_sample(Graph& g, const SourceOp& op) {
  const Term image = op["x"];
  const Term grid = op["grid"];
  if (image.rank() != 4 && image.rank() != 5) fail_invalid("the input must have rank 4 or 5");
  const bool is_nearest = op.text("mode") == "nearest";
  const bool is_plain = image.rank() == 4 && image.dtype() != DType::F64;
  if (g.opset() >= (is_plain ? 16 : 20)) {
    const char* linear = g.opset() >= 20 ? "linear" : "bilinear";
    // ONNX Runtime takes a coordinate that overflows an integer for one inside the image.
    const bool reflects = op.text("padding_mode") == "reflection";
    const Term bounded = reflects ? grid : clip(grid, -kFarOutside, kFarOutside);
    return {g.op("GridSample", {image, bounded},
                 {{"mode", is_nearest ? "nearest" : linear},
                  {"align_corners", op.flag("align_corners")},
                  {"padding_mode", op.text("padding_mode")}})};
  }
  const Term points = reshape(grid, {0, 1, -1, image.rank() - 2});
  Terms places;
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Term coordinates = gather(points, image.rank() - 1 - axis, 3);
    const Term place = grid_places(op, coordinates, cast(dim(image, axis), grid.dtype()));
    places.push_back(is_nearest ? apply("Round", place) : place);
  }
  const Term samples = is_nearest ? sample_whole(image, places) : sample_linear(image, places);
  return {reshape(samples, {0, 0, shape_of(grid, 1, -1)})};
}

Results lower_affine_grid(Graph& g, const SourceOp& op) {
  const Term theta = op["input"];
  const std::int64_t rank =
      theta.size(1) != kDynamic ? theta.size(1) : op.int_list("output_shape").size(0) - 2;
  if (rank != 2 && rank != 3) fail_invalid("the grid must have 2 or 3 dimensions");
  const Term sizes = assume(narrow(op.int_list("output_shape"), 0, 2, 2 + rank), {rank});

  // The last spatial axis is the first coordinate.
  Terms coordinates;
  for (std::int64_t i = rank - 1; i >= 0; --i) {
    const Term count = cast(gather(sizes, i), theta.dtype());
    const Term numbers = cast(g.range(0, gather(sizes, i)), theta.dtype());
    const Term line =
        op.flag("align_corners") ? numbers * (2 / (count - 1)) : (numbers * 2 + 1) / count;
    coordinates.push_back(flatten(expand(along_axis(line - 1, i, rank), sizes)));
  }
  coordinates.push_back(full_like(coordinates.front(), 1));
  const Term moved = matmul(stack(coordinates, 1), swap_axes(theta, 1, 2));
  return {reshape(moved, {0, sizes, rank})};
}

std::int64_t positive(const SourceOp& op, std::string_view name) {
  return checked_sizes({op.integer(name)}, 1, name)[0];
}

Results lower_pixel_shuffle(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  return {
      layout.to_paddle(apply("DepthToSpace", layout.to_onnx(op["x"]),
                             {{"blocksize", positive(op, "upscale_factor")}, {"mode", "CRD"}}))};
}

Results lower_pixel_unshuffle(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const Term x = layout.to_onnx(op["x"]);
  const std::int64_t factor = positive(op, "downscale_factor");
  const Term height = dim(x, 2) / factor;
  const Term width = dim(x, 3) / factor;
  const Term blocks =
      transpose(reshape(x, {0, 0, height, factor, width, factor}), {0, 1, 3, 5, 2, 4});
  return {layout.to_paddle(reshape(blocks, {0, dim(x, 1) * (factor * factor), height, width}))};
}

Results lower_channel_shuffle(Graph& /*g*/, const SourceOp& op) {
  const Term x = op["x"];
  const bool is_legacy = op.is("shuffle_channel");
  const std::int64_t groups = positive(op, is_legacy ? "group" : "groups");
  const std::int64_t axis = is_legacy ? 1 : ImageLayout(op.text("data_format")).channel_axis();
  const Term order = transpose(reshape(x.graph().range(0, dim(x, axis)), {groups, -1}), {1, 0});
  return {gather(x, flatten(order), axis)};
}

Results lower_temporal_shift(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const Term x = layout.to_onnx(op["x"]);
  const std::int64_t frames = positive(op, "seg_num");
  const Term clips = reshape(x, {-1, frames, shape_of(x, 1)});
  const Term padded = pad(clips, {0, 1, 0, 0, 0}, {0, 1, 0, 0, 0});
  const Term channels = cast(dim(x, 1), DType::F32);
  const Term first = cast(channels * op.real("shift_ratio"), DType::I64);
  const Term second = cast(channels * 2 * op.real("shift_ratio"), DType::I64);
  const Terms parts = {slice(padded, {1, 2}, {0, 0}, {frames, first}),
                       slice(padded, {1, 2}, {2, first}, {kEnd, second}),
                       narrow(clips, 2, second, kEnd)};
  return {layout.to_paddle(reshape(concat(parts, 2), shape_of(x)))};
}

}  // namespace

HookTable<Lowering> resampling_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"grid_sample", lower_grid_sample},
      {"affine_grid", lower_affine_grid},
      {"pixel_shuffle", lower_pixel_shuffle},
      {"pixel_unshuffle", lower_pixel_unshuffle},
      {"channel_shuffle", lower_channel_shuffle},
      {"temporal_shift", lower_temporal_shift},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
