// The ops that thin out detections. Each class of each image is a group, and all groups are handled
// at once, so the graph is the same for any batch size.

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/extremes.h"
#include "convert/onnx/hooks/greedy_suppression.h"

namespace pirkit::onnx {
namespace {

/// The operands of a multiclass op, with its two layouts made alike.
struct Groups {
  Term images;
  Term classes;
  Term scores;  ///< [G, M]
  Term boxes;   ///< [?, 4]
  /// The box of group g at position m is row `first_rows[g] + m * row_step` of `boxes`.
  Term first_rows;
  Term row_step;
};

/// The best K of each group, best first.
struct Candidates {
  Term scores;    ///< [G, K]
  Term rows;      ///< [G, K], into `Groups::boxes`.
  Term boxes;     ///< [G, K, 4]
  Term eligible;  ///< [G, K]
};

Term group_numbers(Term images, Term classes) {
  return unsqueeze(images.graph().range(0, images * classes), {1});
}

/// Scores are [N, C, M], and the classes share the boxes [N, M, 4].
Groups groups_of_batch(Term boxes, Term scores) {
  const Term images = dim(scores, 0);
  const Term classes = dim(scores, 1);
  return {.images = images,
          .classes = classes,
          .scores = merge_axes(scores, 0, 2),
          .boxes = merge_axes(boxes, 0, 2),
          .first_rows = group_numbers(images, classes) / classes * dim(scores, 2),
          .row_step = scores.graph().constant(1, DType::I64)};
}

/// Scores are [M, C] and boxes [M, C, 4], with `counts` of the M for each image.
Groups groups_of_regions(Term boxes, Term scores, Term counts) {
  Graph& g = scores.graph();
  const Term images = counts.exists() ? numel(counts) : g.constant(1, DType::I64);
  const Term classes = dim(scores, 1);
  Term by_class = transpose(scores, {1, 0});
  if (images.integer() != 1) {
    const Term is_own = along_axis(g.range(0, images), 0, 3) == image_of_each(scores, counts);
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
Term score_thresholds(Graph& g, const SourceOp& op, const Groups& groups) {
  const Term threshold = g.constant(op.real("score_threshold"), groups.scores.dtype());
  const std::int64_t background = op.integer("background_label");
  if (background < 0) return threshold;
  const Term labels = group_numbers(groups.images, groups.classes) % groups.classes;
  return where(labels == background, kInfinity, threshold);
}

Candidates best_candidates(Graph& g, const SourceOp& op, const Groups& groups) {
  const Term thresholds = score_thresholds(g, op, groups);
  // Few scores pass in a real image, and all that follows is that much smaller.
  const Term most_passing = reduce_max(count_true(groups.scores > thresholds), {0});
  const Term count = minimum(maximum(most_passing, 1), dim(groups.scores, 1));
  const Ranked best = largest(groups.scores, at_most(count, limit_from(op, "nms_top_k")));
  const Term rows = groups.first_rows + best.indices * groups.row_step;
  return {best.values, rows, gather(groups.boxes, rows), best.values > thresholds};
}

/// The cells of `scores` [G, K] that are `kept` and among the best `limit` of their image: image by
/// image, best first.
Term best_of_each_image(const Groups& groups, Term scores, Term kept,
                        std::optional<std::int64_t> limit) {
  Graph& g = scores.graph();
  const Term width = groups.classes * dim(scores, 1);
  const Term by_image = reshape(where(kept, scores, -kInfinity), {groups.images, width});
  const Ranked best = largest(by_image, at_most(width, limit));
  const Term cells = best.indices + unsqueeze(g.range(0, groups.images) * width, {1});
  return gather(flatten(cells), positions_of(best.values > -kInfinity));
}

Term group_of(Term cells, const Candidates& candidates) {
  // ONNX Runtime rejects a divisor of 0 even where there is nothing to divide.
  return cells / maximum(dim(candidates.scores, 1), 1);
}

Term sorted_by(Term values, Term keys) {
  return gather(values, ascending_order(keys));
}

/// Rows of label, score and box; the index of each box; and how many rows each image has.
Results detections(const Groups& groups, const Candidates& candidates, Term scores, Term cells) {
  const Term group = group_of(cells, candidates);
  const Term rows = gather(flatten(candidates.rows), cells);
  const Term label = cast(group % groups.classes, scores.dtype());
  const Term score = gather(flatten(scores), cells);
  return {concat({unsqueeze(label, {1}), unsqueeze(score, {1}), gather(groups.boxes, rows)}, 1),
          unsqueeze(cast(rows, DType::I32), {1}),
          count_by_image(group / groups.classes, groups.images)};
}

Results lower_multiclass_nms(Graph& g, const SourceOp& op) {
  const bool has_regions = op["scores"].rank() == 2;
  const Groups groups = has_regions ? groups_of_regions(op["bboxes"], op["scores"], op["rois_num"])
                                    : groups_of_batch(op["bboxes"], op["scores"]);
  const Candidates candidates = best_candidates(g, op, groups);
  const Suppression rule = {.threshold = op.real("nms_threshold"),
                            .eta = op.real("nms_eta"),
                            .units = pixels_if(!op.flag("normalized")),
                            .limit = limit_from(op, "keep_top_k")};
  const Term kept = suppress(candidates.boxes, candidates.eligible, rule);
  const Term cells = rule.limit ? best_of_each_image(groups, candidates.scores, kept, rule.limit)
                                : positions_of(kept);

  // Paddle lists a group's boxes best first, but in their own order if they are regions.
  Term ordered = cells;
  if (has_regions) {
    const Term row = gather(flatten(candidates.rows), cells);
    ordered = sorted_by(cells, group_of(cells, candidates) * dim(groups.boxes, 0) + row);
  } else if (rule.limit) {
    ordered = sorted_by(cells, cells);
  }
  return detections(groups, candidates, candidates.scores, ordered);
}

/// The factor by which each of `boxes` [K, 4] loses score to the better ones before it.
Term score_decay(Graph& g, const SourceOp& op, Term boxes) {
  const Edges better = Edges::of(boxes);
  const Edges worse = better.transformed([](Term edge) { return unsqueeze(edge, {1}); });
  const Term ranks = g.range(0, dim(boxes, 0));
  const Term any_pair = overlap(worse, better, pixels_if(!op.flag("normalized")));
  const Term counts = ranks < unsqueeze(ranks, {1}) && !apply("IsNaN", any_pair);
  const Term shared = where(counts, any_pair, 0);
  const Term own_worst = reduce_max(shared, {1});
  const Term decay =
      op.flag("use_gaussian")
          ? exp((own_worst * own_worst - shared * shared) * op.real("gaussian_sigma"))
          : (1 - shared) / (1 - own_worst);
  return reduce_min(where(counts && decay < 1, decay, 1), {1});
}

/// A trip for each group that has candidates, since all the K x K overlaps may not fit in memory.
Term decayed_scores(Graph& g, const SourceOp& op, const Candidates& candidates) {
  const Term counts = count_true(candidates.eligible);
  const Term busy_groups = positions_of(counts > 0);
  const auto decay_group = [&](Term trip, const Terms& carried) {
    const Term group = gather(busy_groups, trip);
    const Term count = gather(counts, group);
    const Term decay = score_decay(g, op, narrow(gather(candidates.boxes, group), 0, 0, count));
    const Term row = pad(decay, {0}, {dim(candidates.scores, 1) - count});
    const Term all = g.op("ScatterND", {carried[0], unsqueeze(group, {0, 1}), unsqueeze(row, {0})});
    return Trip{{assume(all, carried[0].dims())}};
  };
  const Term none = full_like(candidates.scores, 1);
  return candidates.scores * g.loop(dim(busy_groups, 0), Term(), {none}, decay_group)[0];
}

Results lower_matrix_nms(Graph& g, const SourceOp& op) {
  const Groups groups = groups_of_batch(op["bboxes"], op["scores"]);
  const Candidates candidates = best_candidates(g, op, groups);
  const Term scores = decayed_scores(g, op, candidates);
  const Term kept = candidates.eligible && scores > op.real("post_threshold");
  const Term cells = best_of_each_image(groups, scores, kept, limit_from(op, "keep_top_k"));
  return detections(groups, candidates, scores, cells);
}

Results lower_nms(Graph& g, const SourceOp& op) {
  const double threshold = op.real("threshold");
  if (!(threshold >= 0)) refuse("its threshold is negative");
  // Here an inverted box overlaps nothing, like an empty one.
  const Corners given = Corners::of(op["x"]);
  const Term boxes = Corners{given.near, maximum(given.near, given.far)}.joined();
  const Term all = g.full({1, dim(boxes, 0)}, 1, DType::Bool);
  return {positions_of(suppress_natively(unsqueeze(boxes, {0}), all, {.threshold = threshold}))};
}

}  // namespace

HookTable<Lowering> suppression_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"multiclass_nms", lower_multiclass_nms},
      {"matrix_nms", lower_matrix_nms},
      {"nms", lower_nms},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
