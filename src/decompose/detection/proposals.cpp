// The region proposals of the R-CNN family, and their way through a feature pyramid.

#include <algorithm>
#include <cmath>

#include "decompose/detection/greedy_suppression.h"

namespace pirkit {
namespace {

/// A proposal is at most this many times the size of its anchor.
constexpr double kMostGrowth = 1000.0 / 16;

/// Keeps a region whose size is exactly that of a level from falling to the one below.
constexpr double kLevelMargin = 1e-6;

/// The boxes [N, K, 4] that the anchors at `positions` [N, K] propose, inside the image.
Corners proposed_boxes(ExprBuilder& b, const OpView& op, Expr positions, Expr image,
                       BoxUnits units) {
  const auto at_positions = [&](Expr table) { return gather(reshape(table, {-1, 4}), positions); };
  const Expr all_deltas =
      reshape(transpose(operand_of_rank(op, "bbox_deltas", 4), {0, 2, 3, 1}), {0, -1, 4});
  const Expr first_rows = unsqueeze(b.range(0, dim(all_deltas, 0)) * dim(all_deltas, 1), {1});
  const Expr deltas = gather(reshape(all_deltas, {-1, 4}), positions + first_rows);
  const Exprs change = split(at_positions(op["variances"]) * deltas, -1, {2, 2});
  const Corners boxes = decode_boxes(Corners::of(at_positions(op["anchors"])), change[0],
                                     minimum(change[1], std::log(kMostGrowth)), units);
  return clip_boxes(boxes, image, units);
}

Expr is_large_enough(const OpView& op, const Corners& boxes, Expr image, BoxUnits units) {
  const Expr size = boxes.size(units);
  Expr fits = size >= std::max(op.real("min_size"), 1.0);
  if (units == BoxUnits::Pixels) fits = fits && boxes.near + size * 0.5 <= image;
  return gather(fits, 0, -1) && gather(fits, 1, -1);
}

Exprs decompose_generate_proposals(const OpView& op) {
  ExprBuilder& b = op.builder();
  const BoxUnits units = pixels_if(op.flag("pixel_offset"));
  const Expr scores = reshape(transpose(operand_of_rank(op, "scores", 4), {0, 2, 3, 1}), {0, -1});
  const Ranked best = largest(scores, at_most(dim(scores, 1), limit_from(op, "pre_nms_top_n", 1)));
  const Expr image = unsqueeze(widths_and_heights(op["im_shape"]), {1});
  const Corners corners = proposed_boxes(b, op, best.indices, image, units);
  const Expr boxes = corners.joined();

  Expr kept = is_large_enough(op, corners, image, units);
  const Suppression rule = {.threshold = op.real("nms_thresh"),
                            .eta = op.real("eta"),
                            .units = units,
                            .limit = limit_from(op, "post_nms_top_n", 1),
                            .all_have_area = true};
  if (rule.threshold > 0) kept = suppress(boxes, kept, rule);

  // An image without proposals gets one of zeros.
  const Expr counts = count_true(kept);
  const Expr cells = positions_of(concat({kept, unsqueeze(counts == 0, {1})}, 1));
  return {gather(reshape(pad(boxes, {0, 0, 0}, {0, 1, 0}), {-1, 4}), cells),
          gather(reshape(pad(best.values, {0, 0}, {0, 1}), {-1, 1}), cells),
          cast(maximum(counts, 1), DType::I32)};
}

/// For each level, the positions of its regions. It compares sizes, which avoids the rounding error
/// of a logarithm.
Exprs regions_by_level(const OpView& op) {
  const std::int64_t lowest = op.integer("min_level");
  const std::int64_t highest = op.integer("max_level");
  const auto* levels = op.result_type().get_if<VectorType>();
  if (!levels || highest < lowest || std::ssize(levels->elements) != highest - lowest + 1) {
    refuse("it does not have a result for each of the levels {} to {}", lowest, highest);
  }
  const Expr area = Edges::of(op["fpn_rois"]).area(pixels_if(op.flag("pixel_offset")));
  const Expr size = sqrt(area) / op.integer("refer_scale") + kLevelMargin;

  Exprs positions;
  Expr is_left;
  for (std::int64_t level = lowest; level < highest; ++level) {
    const Expr is_higher = size >= std::exp2(level + 1 - op.integer("refer_level"));
    positions.push_back(positions_of(is_left.exists() ? is_left && !is_higher : !is_higher));
    is_left = is_higher;
  }
  positions.push_back(is_left.exists() ? positions_of(is_left)
                                       : area.builder().range(0, dim(area, 0)));
  return positions;
}

Exprs decompose_distribute_fpn_proposals(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr regions = op["fpn_rois"];
  const Expr counts = op["rois_num"];
  const Expr images = counts.exists() ? numel(counts) : b.index(1);
  const Expr image_of_region = image_of_each(regions, counts);
  const Exprs levels = regions_by_level(op);

  Exprs level_regions;
  Exprs level_counts;
  for (const Expr positions : levels) {
    level_regions.push_back(gather(regions, positions));
    if (op.is_used("multi_level_rois_num")) {
      level_counts.push_back(count_by_image(gather(image_of_region, positions), images));
    }
  }
  const Expr restoring_order = ascending_order(concat(levels, 0));
  return {b.list(level_regions), level_counts.empty() ? Expr() : b.list(level_counts),
          unsqueeze(cast(restoring_order, DType::I32), {1})};
}

Exprs decompose_collect_fpn_proposals(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Exprs regions = op.list("multi_level_rois");
  const Exprs counts = op.list("multi_level_rois_num");
  if (!counts.empty() && counts.size() != regions.size()) refuse("a level has no counts");
  Exprs level_images;
  for (std::size_t level = 0; level < regions.size(); ++level) {
    level_images.push_back(image_of_each(regions[level], counts.empty() ? Expr() : counts[level]));
  }

  // Of equal scores, Paddle takes the later first.
  const Expr scores = flatten(concat(op.list("multi_level_scores"), 0));
  const Expr total = dim(scores, 0);
  const Expr backwards = b.range(total - 1, -1, -1);
  const Expr count = at_most(total, limit_from(op, "post_nms_topn"));
  const Expr best = gather(backwards, largest(gather(scores, backwards), count).indices);

  const Expr image_of_best = gather(concat(level_images, 0), best);
  const Expr images = counts.empty() ? b.index(1) : numel(counts.front());
  return {gather(concat(regions, 0), gather(best, ascending_order(image_of_best))),
          count_by_image(image_of_best, images)};
}

}  // namespace

RewriteTable proposals_decompositions() {
  return {
      {"generate_proposals", decompose_generate_proposals},
      {"distribute_fpn_proposals", decompose_distribute_fpn_proposals},
      {"collect_fpn_proposals", decompose_collect_fpn_proposals},
  };
}

}  // namespace pirkit
