#include "decompose/detection/candidates.h"

namespace pirkit {
namespace {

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

}  // namespace

Groups Groups::of(const OpView& op) {
  const Expr scores = op["scores"];
  return scores.rank() == 2 ? groups_of_regions(op["bboxes"], scores, op["rois_num"])
                            : groups_of_batch(op["bboxes"], scores);
}

Expr score_thresholds(const OpView& op, const Groups& groups) {
  const Expr threshold = op.builder().constant(op.real("score_threshold"), groups.scores.dtype());
  const std::int64_t background = op.integer("background_label");
  if (background < 0) return threshold;
  const Expr labels = group_numbers(groups.images, groups.classes) % groups.classes;
  return where(labels == background, kInfinity, threshold);
}

Candidates best_candidates(const OpView& op, const Groups& groups, Expr count) {
  const Ranked best = largest(groups.scores, at_most(count, limit_from(op, "nms_top_k")));
  const Expr rows = groups.first_rows + best.indices * groups.row_step;
  return {best.values, rows, gather(groups.boxes, rows),
          best.values > score_thresholds(op, groups)};
}

Chosen best_of_each_image(const OpView& op, const Groups& groups, Expr scores) {
  const Expr width = groups.classes * dim(scores, 1);
  const Ranked best = largest(reshape(scores, {groups.images, width}),
                              at_most(width, limit_from(op, "keep_top_k")));
  const Expr first_cells = unsqueeze(op.builder().range(0, groups.images) * width, {1});
  return {best.indices + first_cells, best.values > -kInfinity};
}

Expr group_of(Expr cells, const Candidates& candidates) {
  // A runtime may reject a divisor of 0 even where there is nothing to divide.
  return cells / maximum(dim(candidates.scores, 1), 1);
}

Exprs detections(const Groups& groups, const Candidates& candidates, Expr scores,
                 const Chosen& chosen) {
  const Expr cells = flatten(chosen.cells);
  const Expr rows = gather(flatten(candidates.rows), cells);
  const Expr label = cast(group_of(cells, candidates) % groups.classes, scores.dtype());
  const Expr score = gather(flatten(scores), cells);
  const Expr table =
      concat({unsqueeze(label, {1}), unsqueeze(score, {1}), gather(groups.boxes, rows)}, 1);
  const Expr found = positions_of(chosen.found);
  return {gather(table, found), gather(unsqueeze(cast(rows, DType::I32), {1}), found),
          cast(count_true(chosen.found), DType::I32)};
}

}  // namespace pirkit
