// Pooling over regions of interest.

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/detection.h"

namespace pirkit::onnx {
namespace {

/// The least height and width of a position-sensitive region, in cells.
constexpr double kLeastRegionSide = 0.1;

/// The operands that these ops have in common.
struct Regions {
  explicit Regions(const SourceOp& op)
      : features(op.has("boxes_num") ? op["x"] : only_item(op["x"])),
        boxes(op["boxes"]),
        images(image_of_each(boxes, op["boxes_num"])),
        height(op.integer("pooled_height")),
        width(op.integer("pooled_width")),
        scale(op.real("spatial_scale")) {}

  Term features;
  Term boxes;
  Term images;
  std::int64_t height;
  std::int64_t width;
  double scale;
};

Results lower_roi_align(Graph& g, const SourceOp& op) {
  const Regions regions(op);
  std::vector<Setting> settings = {
      {"output_height", regions.height},
      {"output_width", regions.width},
      {"sampling_ratio", std::max<std::int64_t>(op.integer("sampling_ratio"), 0)},
      {"spatial_scale", regions.scale}};
  // Shifting the boxes would not do: the older op also widens those that are under one cell.
  if (op.flag("aligned")) g.require_opset(16, "aligning regions");
  if (g.opset() >= 16) {
    settings.push_back({"coordinate_transformation_mode",
                        op.flag("aligned") ? "half_pixel" : "output_half_pixel"});
  }
  return {g.op("RoiAlign", {regions.features, regions.boxes, regions.images}, settings)};
}

Results lower_roi_pool(Graph& g, const SourceOp& op) {
  const Regions regions(op);
  const Term images = unsqueeze(cast(regions.images, regions.boxes.dtype()), {1});
  return {g.op(
      "MaxRoiPool", {regions.features, concat({images, regions.boxes}, 1)},
      {{"pooled_shape", Ints{regions.height, regions.width}}, {"spatial_scale", regions.scale}})};
}

/// The cells that each bin of each region covers along one axis: [R, bins].
struct Bins {
  Term first;
  Term end;
};

Bins bins_along(const Regions& regions, std::int64_t axis, Term from, Term to) {
  Graph& g = from.graph();
  const std::int64_t count = axis == 2 ? regions.height : regions.width;
  const Term start = unsqueeze(round_half_away(from) * regions.scale, {1});
  const Term stop = unsqueeze((round_half_away(to) + 1) * regions.scale, {1});
  const Term step = maximum(stop - start, kLeastRegionSide) / count;
  const Term borders = cast(g.range(0, count + 1), from.dtype()) * step + start;
  const Term inside = clip(borders, 0, cast(dim(regions.features, axis), from.dtype()));
  return {cast(floor(narrow(inside, 1, 0, -1)), DType::I64),
          cast(ceil(narrow(inside, 1, 1, kEnd)), DType::I64)};
}

/// Each bin averages a channel of its own. Its sum comes from four entries of a summed-area table,
/// which is kept in float64 since they nearly cancel.
Results lower_psroi_pool(Graph& g, const SourceOp& op) {
  const Regions regions(op);
  const Edges edges = Edges::of(regions.boxes);
  const Bins rows = bins_along(regions, 2, edges.top, edges.bottom);
  const Bins columns = bins_along(regions, 3, edges.left, edges.right);

  const Term padded = pad(cast(regions.features, DType::F64), {0, 0, 1, 1}, {0, 0, 0, 0});
  const Term table = flatten(cumsum(cumsum(padded, 2), 3));
  const Term channels = dim(padded, 1);
  const Term channel = reshape(g.range(0, channels), {-1, regions.height, regions.width});
  const Term plane = along_axis(regions.images, 0, 4) * channels + channel;
  const auto down = [](Term row) { return unsqueeze(row, {1, 3}); };
  const auto across = [](Term column) { return unsqueeze(column, {1, 2}); };
  const auto strip_above = [&](Term row) {
    const Term line = (plane * dim(padded, 2) + down(row)) * dim(padded, 3);
    return gather(table, line + across(columns.end)) - gather(table, line + across(columns.first));
  };

  const Term sum = strip_above(rows.end) - strip_above(rows.first);
  const Term area = down(rows.end - rows.first) * across(columns.end - columns.first);
  return {cast(sum / cast(maximum(area, 1), DType::F64), regions.features.dtype())};
}

}  // namespace

HookTable<Lowering> regions_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"roi_align", lower_roi_align},
      {"roi_pool", lower_roi_pool},
      {"psroi_pool", lower_psroi_pool},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
