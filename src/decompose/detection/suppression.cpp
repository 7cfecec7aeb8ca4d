// The ops that thin out detections by dropping those that overlap better ones.

#include "decompose/detection/candidates.h"
#include "decompose/detection/greedy_suppression.h"
#include "decompose/families.h"

namespace pirkit {
namespace {

/// Paddle lists an image's boxes class by class. Within a class the best come first, but regions
/// keep their own order.
Chosen in_paddles_order(const OpView& op, const Groups& groups, const Candidates& candidates,
                        const Chosen& chosen) {
  Expr keys = chosen.cells;
  Expr last_key = numel(candidates.scores);
  if (op["scores"].rank() == 2) {
    const Expr row = gather(flatten(candidates.rows), chosen.cells);
    keys = group_of(chosen.cells, candidates) * dim(groups.boxes, 0) + row;
    last_key = dim(candidates.scores, 0) * dim(groups.boxes, 0);
  }
  const Expr order = largest(where(chosen.found, last_key - keys, 0), dim(keys, 1)).indices;
  return {take_along(chosen.cells, order, 1), chosen.found};
}

Exprs decompose_multiclass_nms(const OpView& op) {
  const Groups groups = Groups::of(op);
  const Candidates candidates = best_candidates(op, groups, dim(groups.scores, 1));
  const Expr kept = suppress(candidates.boxes, candidates.eligible, suppression_of(op));
  const Chosen best = best_of_each_image(op, groups, where(kept, candidates.scores, -kInfinity));
  return detections(groups, candidates, candidates.scores,
                    in_paddles_order(op, groups, candidates, best));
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
      {"nms", decompose_nms},
      {"suppress", decompose_suppress},
  };
}

}  // namespace pirkit
