// Regions of interest, and non-maximum suppression.

#include <algorithm>

#include "decompose/detection/greedy_suppression.h"
#include "decompose/detection/polygons.h"
#include "decompose/detection/regions.h"
#include "decompose/tensors/scatter.h"
#include "targets/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

Exprs lower_roi_align(Graph& g, const OpView& op) {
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
  return {g.node("RoiAlign", {regions.features, regions.boxes, regions.images}, settings)};
}

Exprs lower_roi_pool(Graph& g, const OpView& op) {
  const Regions regions(op);
  const Expr images = unsqueeze(cast(regions.images, regions.boxes.dtype()), {1});
  return {g.node(
      "MaxRoiPool", {regions.features, concat({images, regions.boxes}, 1)},
      {{"pooled_shape", Ints{regions.height, regions.width}}, {"spatial_scale", regions.scale}})};
}

Expr suppress_natively(Graph& g, Expr boxes, Expr eligible, const Suppression& rule) {
  ExprBuilder& b = boxes.builder();
  if (rule.units == BoxUnits::Pixels) boxes = boxes + std::vector<double>{0, 0, 1, 1};
  // Ranks stand in for the scores, so that no runtime has ties to break.
  const Expr count = dim(boxes, 1);
  const Expr ranks = cast(eligible, DType::F32) * cast(count - b.range(0, count), DType::F32);
  // Each group gets one more box, which comes last, since several runtimes fail where none is kept.
  Expr merit = pad(ranks, Ints{0, 0}, Ints{0, 1}, 0.75);
  boxes = pad(boxes, Ints{0, 0, 0}, Ints{0, 1, 0});
  if (!is_static(boxes.dims()) && b.capabilities().has_loops) {
    // MNN's converter takes a dynamic batch for 1 and fixes the number of groups by that, unless
    // the number seems to depend on the data. OpenVINO has to see the 4.
    const Expr groups = dim(boxes, 0) + minimum(count_true(flatten(eligible)), 0);
    boxes = g.node("Reshape", {boxes, b.ints({groups, 0, 0})});
    boxes = g.node("Reshape", {boxes, Ints{0, 0, 4}});
    merit = assume(g.node("Reshape", {merit, b.ints({groups, 0})}), Ints(merit.dims()));
  }
  const double threshold = std::min(rule.threshold, 1.0);
  const Expr selected = g.node(
      "NonMaxSuppression",
      {boxes, unsqueeze(merit, {1}), b.ints({rule.limit ? Input(*rule.limit) : Input(count)}),
       b.constant(std::vector<double>{g.quirks().suppresses_at_threshold ? next_float(threshold)
                                                                         : threshold},
                  DType::F32),
       b.constant(std::vector{0.5}, DType::F32)});
  const Expr rows = assume(selected, {kDynamic, 3});
  const Expr cells = gather(rows, 0, 1) * (count + 1) + gather(rows, 2, 1);
  const Expr all = flatten(merit);
  const Expr marks = scatter_rows(full_like(all, 0), cells, gather(all, cells), Combine::Replace);
  return narrow(reshape(marks, shape_of(merit)), 1, 0, -1) > 0.5;
}

Expr suppress_each_group(Graph& g, Expr boxes, Expr eligible, const Suppression& rule) {
  constexpr std::int64_t kMostGroups = 1024;
  if (boxes.size(0) < 1 || boxes.size(0) > kMostGroups) {
    refuse("{} needs a node for each class of each image, and the limit is {}", g.profile().runtime,
           kMostGroups);
  }
  Exprs kept;
  for (std::int64_t i = 0; i < boxes.size(0); ++i) {
    kept.push_back(
        suppress_natively(g, narrow(boxes, 0, i, i + 1), narrow(eligible, 0, i, i + 1), rule));
  }
  return concat(kept, 0);
}

Exprs lower_suppress(Graph& g, const OpView& op) {
  const Expr boxes = op["boxes"];
  const Expr eligible = op["eligible"];
  const Suppression rule = suppression_of(op);
  const bool in_range = rule.units == BoxUnits::Pixels ? rule.threshold > 0 : rule.threshold >= 0;
  if (!in_range || adapts(rule) || boxes.dtype() == DType::F64 || are_polygons(boxes))
    refuse("ONNX suppresses by another rule");
  const Expr is_misjudged = eligible && is_doubtful(boxes, rule);
  // Several runtimes get the node wrong inside a branch, so it always runs.
  const Expr kept = g.quirks().suppresses_one_group ? suppress_each_group(g, boxes, eligible, rule)
                                                    : suppress_natively(g, boxes, eligible, rule);
  if (rule.all_have_area && rule.units == BoxUnits::Continuous) return {kept};
  const Expr doubts = count_true(flatten(is_misjudged));
  if (!op.builder().capabilities().has_loops) {
    if (at_most(dim(boxes, 1), rule.limit).integer().value_or(kEnd) <= kMostUnrolledTrips)
      refuse("the steps of Paddle's rule can be written out");
    // A run with such a box fails on this index, where it might otherwise keep other boxes.
    return {squeeze(gather(unsqueeze(kept, {0}), unsqueeze(doubts, {0})), {0})};
  }
  return op.builder().branch(
      doubts > 0, [&] { return Exprs{suppress_in_loop(boxes, eligible, rule)}; },
      [&] { return Exprs{kept}; });
}

}  // namespace

HookTable<Lowering> detection_lowerings() {
  return {
      {"roi_align", lower_roi_align},
      {"roi_pool", lower_roi_pool},
      {"suppress", lower_suppress},
  };
}

}  // namespace pirkit::onnx
