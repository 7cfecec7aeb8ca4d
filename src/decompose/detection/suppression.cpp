// The ops that thin out detections. Each class of each image is a group, and all groups are handled
// at once, so the graph is the same for any batch size.

#include "decompose/detection/greedy_suppression.h"
#include "decompose/families.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

/// The operands of a multiclass op, with its two layouts made alike.
struct Groups {
  Expr images;
  Expr classes;
  Expr scores;  ///< [G, M]
  Expr boxes;   ///< [?, 4]
  /// The box of group b at position m is row `first_rows[g] + m * row_step` of `boxes`.
  Expr first_rows;
  Expr row_step;
};

/// The best K of each group, best first.
struct Candidates {
  Expr scores;    ///< [G, K]
  Expr rows;      ///< [G, K], into `Groups::boxes`.
  Expr boxes;     ///< [G, K, 4]
  Expr eligible;  ///< [G, K]
};

Expr group_numbers(Expr images, Expr classes) {
  return unsqueeze(images.builder().range(0, images * classes), {1});
}

/// Scores are [N, C, M], and the classes share the boxes [N, M, 4].
Groups groups_of_batch(Expr boxes, Expr scores) {
  const Expr images = dim(scores, 0);
  const Expr classes = dim(scores, 1);
  return {.images = images,
          .classes = classes,
          .scores = merge_axes(scores, 0, 2),
          .boxes = merge_axes(boxes, 0, 2),
          .first_rows = group_numbers(images, classes) / classes * dim(scores, 2),
          .row_step = scores.builder().index(1)};
}

/// Scores are [M, C] and boxes [M, C, 4], with `counts` of the M for each image.
Groups groups_of_regions(Expr boxes, Expr scores, Expr counts) {
  ExprBuilder& b = scores.builder();
  const Expr images = counts.exists() ? numel(counts) : b.index(1);
  const Expr classes = dim(scores, 1);
  Expr by_class = transpose(scores, {1, 0});
  if (images.integer() != 1) {
    const Expr is_own = along_axis(b.range(0, images), 0, 3) == image_of_each(scores, counts);
    by_class = merge_axes(where(is_own, by_class, -kInfinity), 0, 2);
  }
  return {.images = images,
          .classes = classes,
          .scores = by_class,
          .boxes = merge_axes(boxes, 0, 2),
          .first_rows = group_numbers(images, classes) % classes,
          .row_step = classes};
}

/// What a score must exceed, in each group.
Expr score_thresholds(ExprBuilder& b, const OpView& op, const Groups& groups) {
  const Expr threshold = b.constant(op.real("score_threshold"), groups.scores.dtype());
  const std::int64_t background = op.integer("background_label");
  if (background < 0) return threshold;
  const Expr labels = group_numbers(groups.images, groups.classes) % groups.classes;
  return where(labels == background, kInfinity, threshold);
}

Candidates best_candidates(ExprBuilder& b, const OpView& op, const Groups& groups) {
  const Expr thresholds = score_thresholds(b, op, groups);
  // Few scores pass in a real image, and all that follows is that much smaller.
  const Expr most_passing = reduce_max(count_true(groups.scores > thresholds), {0});
  const Expr count = minimum(maximum(most_passing, 1), dim(groups.scores, 1));
  const Ranked best = largest(groups.scores, at_most(count, limit_from(op, "nms_top_k")));
  const Expr rows = groups.first_rows + best.indices * groups.row_step;
  return {best.values, rows, gather(groups.boxes, rows), best.values > thresholds};
}

/// The cells of `scores` [G, K] that are `kept` and among the best `limit` of their image: image by
/// image, best first.
Expr best_of_each_image(const Groups& groups, Expr scores, Expr kept,
                        std::optional<std::int64_t> limit) {
  ExprBuilder& b = scores.builder();
  const Expr width = groups.classes * dim(scores, 1);
  const Expr by_image = reshape(where(kept, scores, -kInfinity), {groups.images, width});
  const Ranked best = largest(by_image, at_most(width, limit));
  const Expr cells = best.indices + unsqueeze(b.range(0, groups.images) * width, {1});
  return gather(flatten(cells), positions_of(best.values > -kInfinity));
}

Expr group_of(Expr cells, const Candidates& candidates) {
  // A runtime may reject a divisor of 0 even where there is nothing to divide.
  return cells / maximum(dim(candidates.scores, 1), 1);
}

Expr sorted_by(Expr values, Expr keys) {
  return gather(values, ascending_order(keys));
}

/// Rows of label, score and box; the index of each box; and how many rows each image has.
Exprs detections(const Groups& groups, const Candidates& candidates, Expr scores, Expr cells) {
  const Expr group = group_of(cells, candidates);
  const Expr rows = gather(flatten(candidates.rows), cells);
  const Expr label = cast(group % groups.classes, scores.dtype());
  const Expr score = gather(flatten(scores), cells);
  return {concat({unsqueeze(label, {1}), unsqueeze(score, {1}), gather(groups.boxes, rows)}, 1),
          unsqueeze(cast(rows, DType::I32), {1}),
          count_by_image(group / groups.classes, groups.images)};
}

Exprs decompose_multiclass_nms(const OpView& op) {
  ExprBuilder& b = op.builder();
  const bool has_regions = op["scores"].rank() == 2;
  const Groups groups = has_regions ? groups_of_regions(op["bboxes"], op["scores"], op["rois_num"])
                                    : groups_of_batch(op["bboxes"], op["scores"]);
  const Candidates candidates = best_candidates(b, op, groups);
  const Suppression rule = suppression_of(op);
  const Expr kept = suppress(candidates.boxes, candidates.eligible, rule);
  const Expr cells = rule.limit ? best_of_each_image(groups, candidates.scores, kept, rule.limit)
                                : positions_of(kept);

  // Paddle lists a group's boxes best first, but in their own order if they are regions.
  Expr ordered = cells;
  if (has_regions) {
    const Expr row = gather(flatten(candidates.rows), cells);
    ordered = sorted_by(cells, group_of(cells, candidates) * dim(groups.boxes, 0) + row);
  } else if (rule.limit) {
    ordered = sorted_by(cells, cells);
  }
  return detections(groups, candidates, candidates.scores, ordered);
}

/// The factor by which each of `boxes` [K, 4] loses score to the better ones before it.
Expr score_decay(ExprBuilder& b, const OpView& op, Expr boxes) {
  const Edges better = Edges::of(boxes);
  const Edges worse = better.transformed([](Expr edge) { return unsqueeze(edge, {1}); });
  const Expr ranks = b.range(0, dim(boxes, 0));
  const Expr any_pair = overlap(worse, better, pixels_if(!op.flag("normalized")));
  const Expr counts = ranks < unsqueeze(ranks, {1}) && !is_nan(any_pair);
  const Expr shared = where(counts, any_pair, 0);
  const Expr own_worst = reduce_max(shared, {1});
  const Expr decay =
      op.flag("use_gaussian")
          ? exp((own_worst * own_worst - shared * shared) * op.real("gaussian_sigma"))
          : (1 - shared) / (1 - own_worst);
  return reduce_min(where(counts && decay < 1, decay, 1), {1});
}

/// A trip for each group that has candidates, since all the K x K overlaps may not fit in memory.
Expr decayed_scores(ExprBuilder& b, const OpView& op, const Candidates& candidates) {
  const Expr counts = count_true(candidates.eligible);
  const Expr busy_groups = positions_of(counts > 0);
  const auto decay_group = [&](Expr trip, const Exprs& carried) {
    const Expr group = gather(busy_groups, trip);
    const Expr count = gather(counts, group);
    const Expr decay = score_decay(b, op, narrow(gather(candidates.boxes, group), 0, 0, count));
    const Expr row = pad(decay, {0}, {dim(candidates.scores, 1) - count});
    const Expr all =
        scatter_rows(carried[0], unsqueeze(group, {0}), unsqueeze(row, {0}), Combine::Replace);
    return Trip{{all}};
  };
  const Expr none = full_like(candidates.scores, 1);
  return candidates.scores * b.loop(dim(busy_groups, 0), Expr(), {none}, decay_group)[0];
}

Exprs decompose_matrix_nms(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Groups groups = groups_of_batch(op["bboxes"], op["scores"]);
  const Candidates candidates = best_candidates(b, op, groups);
  const Expr scores = decayed_scores(b, op, candidates);
  const Expr kept = candidates.eligible && scores > op.real("post_threshold");
  const Expr cells = best_of_each_image(groups, scores, kept, limit_from(op, "keep_top_k"));
  return detections(groups, candidates, scores, cells);
}

Exprs decompose_nms(const OpView& op) {
  ExprBuilder& b = op.builder();
  const double threshold = op.real("threshold");
  if (!(threshold >= 0)) refuse("its threshold is negative");
  // Here an inverted box overlaps nothing, like an empty one.
  const Corners given = Corners::of(op["x"]);
  const Expr boxes = Corners{given.near, maximum(given.near, given.far)}.joined();
  const Expr all = b.full({1, dim(boxes, 0)}, 1, DType::Bool);
  return {positions_of(
      suppress(unsqueeze(boxes, {0}), all, {.threshold = threshold, .empty_boxes_stay = true}))};
}

Exprs decompose_suppress(const OpView& op) {
  return {suppress_in_loop(op["boxes"], op["eligible"], suppression_of(op))};
}

}  // namespace

RewriteTable suppression_decompositions() {
  return {
      {"multiclass_nms", decompose_multiclass_nms},
      {"matrix_nms", decompose_matrix_nms},
      {"nms", decompose_nms},
      {"suppress", decompose_suppress},
  };
}

}  // namespace pirkit
