#include "convert/onnx/hooks/greedy_suppression.h"

#include <algorithm>

namespace pirkit::onnx {
namespace {

/// Eta acts only on a threshold above this.
constexpr double kSteadyThreshold = 0.5;

Term any(Term mask) {
  return count_true(flatten(mask)) > 0;
}

bool adapts(const Suppression& rule) {
  return rule.eta < 1 && rule.threshold > kSteadyThreshold;
}

/// Paddle's rule, step by step. Each trip keeps the best box that is left in every group.
Term suppress_in_loop(Term boxes, Term eligible, const Suppression& rule) {
  Graph& g = boxes.graph();
  const Edges all = Edges::of(boxes);
  const Term ranks = g.range(0, dim(boxes, 1));

  const auto keep_best = [&](Term, const Terms& carried) {
    const Term left = carried[0];
    const Term best = assume(apply("ArgMax", cast(left, DType::I32), {{"axis", 1}}), {kDynamic, 1});
    const Term is_best = ranks == best;
    const Term kept = carried[1] || (is_best && left);
    const Edges winner = all.transformed([&](Term edge) {
      return assume(g.op("GatherElements", {edge, best}, {{"axis", 1}}), {kDynamic, 1});
    });
    const Term shared = overlap(all, winner, rule.units);
    if (!adapts(rule)) {
      const Term still_left = left && !is_best && shared <= rule.threshold;
      return Trip{{still_left, kept}, any(still_left)};
    }
    // The lower threshold applies to the boxes that were kept earlier, too.
    const Term threshold = where(carried[2] > kSteadyThreshold, carried[2] * rule.eta, carried[2]);
    const Term worst = where(shared < carried[3], carried[3], shared);
    const Term still_left = left && !is_best && worst <= threshold;
    return Trip{{still_left, kept, threshold, worst}, any(still_left)};
  };

  Terms initial = {eligible, full_like(eligible, 0)};
  if (adapts(rule)) {
    initial.push_back(g.constant(rule.threshold, boxes.dtype()));
    initial.push_back(full_like(all.left, 0));
  }
  const Term trips = at_most(dim(boxes, 1), rule.limit);
  return assume(g.loop(trips, any(eligible), initial, keep_best)[1], eligible.dims());
}

/// Whether ONNX's rule is Paddle's for boxes that are large enough.
bool suits_native_op(Term boxes, const Suppression& rule) {
  const bool in_range = rule.units == BoxUnits::Pixels ? rule.threshold > 0 : rule.threshold >= 0;
  return in_range && !adapts(rule) && boxes.dtype() != DType::F64;
}

/// The two rules agree on boxes whose sides are longer than this. Pixel boxes that are less than a
/// pixel apart overlap only in ONNX, and then by less than 1 / (side + other side + 1).
double longest_doubtful_side(const Suppression& rule) {
  if (rule.units == BoxUnits::Continuous) return 0;
  return std::max(0.0, (1 / rule.threshold - 1) / 2);
}

}  // namespace

Term suppress_natively(Term boxes, Term eligible, const Suppression& rule) {
  Graph& g = boxes.graph();
  if (rule.units == BoxUnits::Pixels) boxes = boxes + std::vector<double>{0, 0, 1, 1};

  // Ranks stand in for the scores, so that no runtime has ties to break.
  const Term count = dim(boxes, 1);
  const Term merit = cast(eligible, DType::F32) * cast(g.range(count, 0, -1), DType::F32);
  const Term selected =
      g.op("NonMaxSuppression",
           {boxes, unsqueeze(merit, {1}), g.ints({rule.limit ? Input(*rule.limit) : Input(count)}),
            g.constant(std::vector{std::min(rule.threshold, 1.0)}, DType::F32),
            g.constant(std::vector{0.5}, DType::F32)});

  const Term cells = gather(assume(selected, {kDynamic, 3}), Ints{0, 2}, 1);
  const Term marks = g.full({dim(cells, 0)}, 1, DType::Bool);
  return assume(g.op("ScatterND", {full_like(eligible, 0), cells, marks}), eligible.dims());
}

Term suppress(Term boxes, Term eligible, const Suppression& rule) {
  if (!suits_native_op(boxes, rule)) return suppress_in_loop(boxes, eligible, rule);
  if (rule.all_have_area && rule.units == BoxUnits::Continuous) {
    return suppress_natively(boxes, eligible, rule);
  }
  const Edges edges = Edges::of(boxes);
  const Term shorter_side = minimum(edges.right - edges.left, edges.bottom - edges.top);
  const Term is_doubtful = eligible && !(shorter_side > longest_doubtful_side(rule));
  const Terms kept = boxes.graph().branch(
      any(is_doubtful), [&] { return Terms{suppress_in_loop(boxes, eligible, rule)}; },
      [&] { return Terms{suppress_natively(boxes, eligible, rule)}; });
  return assume(kept[0], eligible.dims());
}

}  // namespace pirkit::onnx
