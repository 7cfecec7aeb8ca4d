// The region proposals of the R-CNN family, and their way through a feature pyramid.

#include <algorithm>
#include <array>
#include <cmath>

#include "convert/onnx/hooks/greedy_suppression.h"

namespace pirkit::onnx {
namespace {

/// A proposal is at most this many times the size of its anchor.
constexpr double kMostGrowth = 1000.0 / 16;

/// Keeps a region whose size is exactly that of a level from falling to the one below.
constexpr double kLevelMargin = 1e-6;

/// The boxes [N, K, 4] that the anchors at `positions` [N, K] propose, inside the image.
Corners proposed_boxes(Graph& g, const SourceOp& op, Term positions, Term image, BoxUnits units) {
  const auto at_positions = [&](Term table) { return gather(reshape(table, {-1, 4}), positions); };
  const Term all_deltas = reshape(transpose(op["bbox_deltas"], {0, 2, 3, 1}), {0, -1, 4});
  const Term first_rows = unsqueeze(g.range(0, dim(all_deltas, 0)) * dim(all_deltas, 1), {1});
  const Term deltas = gather(reshape(all_deltas, {-1, 4}), positions + first_rows);
  const Terms change = split(at_positions(op["variances"]) * deltas, -1, {2, 2});
  const Corners boxes = decode_boxes(Corners::of(at_positions(op["anchors"])), change[0],
                                     minimum(change[1], std::log(kMostGrowth)), units);
  return clip_boxes(boxes, image, units);
}

Term is_large_enough(const SourceOp& op, const Corners& boxes, Term image, BoxUnits units) {
  const Term size = boxes.size(units);
  Term fits = size >= std::max(op.real("min_size"), 1.0);
  if (units == BoxUnits::Pixels) fits = fits && boxes.near + size * 0.5 <= image;
  return gather(fits, 0, -1) && gather(fits, 1, -1);
}

Results lower_generate_proposals(Graph& g, const SourceOp& op) {
  const BoxUnits units = pixels_if(op.flag("pixel_offset"));
  const Term scores = reshape(transpose(op["scores"], {0, 2, 3, 1}), {0, -1});
  const Ranked best = largest(scores, at_most(dim(scores, 1), limit_from(op, "pre_nms_top_n", 1)));
  const Term image = unsqueeze(widths_and_heights(op["im_shape"]), {1});
  const Corners corners = proposed_boxes(g, op, best.indices, image, units);
  const Term boxes = corners.joined();

  Term kept = is_large_enough(op, corners, image, units);
  const Suppression rule = {.threshold = op.real("nms_thresh"),
                            .eta = op.real("eta"),
                            .units = units,
                            .limit = limit_from(op, "post_nms_top_n", 1),
                            .all_have_area = true};
  if (rule.threshold > 0) kept = suppress(boxes, kept, rule);

  // An image without proposals gets one of zeros.
  const Term counts = count_true(kept);
  const Term cells = positions_of(concat({kept, unsqueeze(counts == 0, {1})}, 1));
  return {gather(reshape(pad(boxes, {0, 0, 0}, {0, 1, 0}), {-1, 4}), cells),
          gather(reshape(pad(best.values, {0, 0}, {0, 1}), {-1, 1}), cells),
          cast(maximum(counts, 1), DType::I32)};
}

/// For each level, the positions of its regions. Comparing sizes spares a logarithm's rounding.
Terms regions_by_level(const SourceOp& op) {
  const std::int64_t lowest = op.integer("min_level");
  const std::int64_t highest = op.integer("max_level");
  const auto* levels = op.result_type().get_if<VectorType>();
  if (!levels || highest < lowest || std::ssize(levels->elements) != highest - lowest + 1) {
    refuse("it does not have a result for each of the levels {} to {}", lowest, highest);
  }
  const Term area = Edges::of(op["fpn_rois"]).area(pixels_if(op.flag("pixel_offset")));
  const Term size = sqrt(area) / op.integer("refer_scale") + kLevelMargin;

  Terms positions;
  Term is_left;
  for (std::int64_t level = lowest; level < highest; ++level) {
    const Term is_higher = size >= std::exp2(level + 1 - op.integer("refer_level"));
    positions.push_back(positions_of(is_left.exists() ? is_left && !is_higher : !is_higher));
    is_left = is_higher;
  }
  positions.push_back(is_left.exists() ? positions_of(is_left)
                                       : area.graph().range(0, dim(area, 0)));
  return positions;
}

Results lower_distribute_fpn_proposals(Graph& g, const SourceOp& op) {
  const Term regions = op["fpn_rois"];
  const Term counts = op["rois_num"];
  const Term images = counts.exists() ? numel(counts) : g.constant(1, DType::I64);
  const Term image_of_region = image_of_each(regions, counts);
  const Terms levels = regions_by_level(op);

  Terms level_regions;
  Terms level_counts;
  for (const Term positions : levels) {
    level_regions.push_back(gather(regions, positions));
    if (op.is_used("multi_level_rois_num")) {
      level_counts.push_back(count_by_image(gather(image_of_region, positions), images));
    }
  }
  const Term restoring_order = ascending_order(concat(levels, 0));
  return {level_regions, level_counts, unsqueeze(cast(restoring_order, DType::I32), {1})};
}

Results lower_collect_fpn_proposals(Graph& g, const SourceOp& op) {
  const Terms regions = op.list("multi_level_rois");
  const Terms counts = op.list("multi_level_rois_num");
  if (!counts.empty() && counts.size() != regions.size()) refuse("a level has no counts");
  Terms level_images;
  for (std::size_t level = 0; level < regions.size(); ++level) {
    level_images.push_back(image_of_each(regions[level], counts.empty() ? Term() : counts[level]));
  }

  // Of equal scores, Paddle takes the later first.
  const Term scores = flatten(concat(op.list("multi_level_scores"), 0));
  const Term total = dim(scores, 0);
  const Term backwards = g.range(total - 1, -1, -1);
  const Term count = at_most(total, limit_from(op, "post_nms_topn"));
  const Term best = gather(backwards, largest(gather(scores, backwards), count).indices);

  const Term image_of_best = gather(concat(level_images, 0), best);
  const Term images = counts.empty() ? g.constant(1, DType::I64) : numel(counts.front());
  return {gather(concat(regions, 0), gather(best, ascending_order(image_of_best))),
          count_by_image(image_of_best, images)};
}

}  // namespace

HookTable<Lowering> proposals_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"generate_proposals", lower_generate_proposals},
      {"distribute_fpn_proposals", lower_distribute_fpn_proposals},
      {"collect_fpn_proposals", lower_collect_fpn_proposals},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
