#include "decompose/detection/greedy_suppression.h"

#include <algorithm>

#include "decompose/detection/polygons.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

/// Eta acts only on a threshold above this.
constexpr double kSteadyThreshold = 0.5;

Expr any(Expr mask) {
  return count_true(flatten(mask)) > 0;
}

/// How each polygon overlaps the `best` of its group. That is expensive, so it is worked out only
/// where it `matters`, and is 0 elsewhere.
Expr overlap_with_best(Expr polygons, Expr best, Expr matters) {
  const Expr all = merge_axes(polygons, 0, 2);
  const Expr count = dim(polygons, 1);
  // With one more pair, no tensor is ever empty.
  const Expr cells = pad(positions_of(matters), Ints{1}, Ints{0});
  const Expr groups = cells / count;
  const Expr winners = gather(all, groups * count + gather(flatten(best), groups));
  const Expr zeros = all.builder().full({dim(all, 0)}, 0, all.dtype());
  const Expr overlaps = polygon_overlap(winners, gather(all, cells));
  return reshape(scatter_rows(zeros, cells, overlaps, Combine::Replace), shape_of(matters));
}

}  // namespace

bool adapts(const Suppression& rule) {
  return rule.eta < 1 && rule.threshold > kSteadyThreshold;
}

Expr suppress_in_loop(Expr boxes, Expr eligible, const Suppression& rule) {
  ExprBuilder& b = boxes.builder();
  const Edges all = Edges::of(are_polygons(boxes) ? bounding_boxes(boxes) : boxes);
  const Expr ranks = positions(boxes, 1);

  // The loop carries which boxes are left and which are kept. If the threshold adapts, it also
  // carries the threshold, and the largest overlap of each box with a kept one.
  const auto keep_best = [&](Expr, const Exprs& carried) {
    const Expr left = carried[0];
    const Expr best = argmax(cast(left, DType::I32), 1, true);
    const Expr is_best = ranks == best;
    const Expr kept = carried[1] || (is_best && left);
    const Edges winner = all.transformed([&](Expr edge) { return take_along(edge, best, 1); });
    Expr shared = overlap(all, winner, rule.units);
    if (are_polygons(boxes)) shared = overlap_with_best(boxes, best, left && shared > 0);
    if (rule.empty_boxes_stay) shared = where(is_nan(shared), 0, shared);
    if (!adapts(rule)) {
      const Expr still_left = left && !is_best && shared <= rule.threshold;
      return Trip{{still_left, kept}, any(still_left)};
    }
    // The lower threshold applies to the boxes that were kept earlier, too.
    const Expr threshold = where(carried[2] > kSteadyThreshold, carried[2] * rule.eta, carried[2]);
    const Expr worst = where(shared < carried[3], carried[3], shared);
    const Expr still_left = left && !is_best && worst <= threshold;
    return Trip{{still_left, kept, threshold, worst}, any(still_left)};
  };

  Exprs initial = {eligible, full_like(eligible, 0)};
  if (adapts(rule)) {
    initial.push_back(b.constant(rule.threshold, boxes.dtype()));
    initial.push_back(full_like(all.left, 0));
  }
  const Expr trips = at_most(dim(boxes, 1), rule.limit);
  return b.loop(trips, any(eligible), initial, keep_best)[1];
}

Expr is_doubtful(Expr boxes, const Suppression& rule) {
  // Pixel boxes that are less than a pixel apart overlap only by the runtimes' rule, and then by
  // less than 1 / (side + other side + 1).
  const double lowest = adapts(rule) ? kSteadyThreshold * rule.eta : rule.threshold;
  const double longest = rule.units == BoxUnits::Pixels ? std::max(0.0, (1 / lowest - 1) / 2) : 0;
  const Edges edges = Edges::of(boxes);
  return !(minimum(edges.right - edges.left, edges.bottom - edges.top) > longest);
}

Expr suppress(Expr boxes, Expr eligible, const Suppression& rule) {
  return apply("pirkit.suppress", {boxes, eligible},
               {{"threshold", rule.threshold},
                {"eta", rule.eta},
                {"pixels", rule.units == BoxUnits::Pixels},
                {"limit", rule.limit.value_or(-1)},
                {"all_have_area", rule.all_have_area},
                {"empty_boxes_stay", rule.empty_boxes_stay}});
}

Suppression suppression_of(const OpView& op) {
  if (!op.is("pirkit.suppress")) {
    return {op.real("nms_threshold"), op.real("nms_eta"), pixels_if(!op.flag("normalized")),
            limit_from(op, "keep_top_k")};
  }
  return {op.real("threshold"),    op.real("eta"),           pixels_if(op.flag("pixels")),
          limit_from(op, "limit"), op.flag("all_have_area"), op.flag("empty_boxes_stay")};
}

}  // namespace pirkit
