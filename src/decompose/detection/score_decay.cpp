// `matrix_nms`: each box loses score to the better boxes of its group that it overlaps.
//
// All the pairs of a group may not fit in memory, so a loop takes a few ranks in each trip. A score
// only falls. So a group is done once its next box could not be among the best of its image even
// with its whole score, and most pairs are never looked at.

#include "decompose/detection/candidates.h"
#include "decompose/families.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

/// A trip handles about this many pairs of boxes, so that they fit in the CPU cache.
constexpr std::int64_t kPairsPerTrip = 1 << 17;
constexpr std::int64_t kFewestRanksPerTrip = 4;
constexpr std::int64_t kMostRanksPerTrip = 32;

class Decay {
 public:
  Decay(const OpView& op, const Groups& groups, const Candidates& candidates)
      : op_(op), groups_(groups), candidates_(candidates), count_(dim(candidates.scores, 1)) {}

  /// [G, K], with -inf for a box that is dropped or was never reached.
  Expr scores() const {
    ExprBuilder& b = op_.builder();
    const Expr is_open = count_true(candidates_.eligible) > 0;
    const Exprs initial = {b.index(0), is_open, full_like(candidates_.scores, 0),
                           full_like(candidates_.scores, -kInfinity)};
    const auto trip = [this](Expr, const Exprs& carried) {
      return advance({carried[0], carried[1], carried[2], carried[3]});
    };
    return b.loop(Expr(), count_true(is_open) > 0, initial, trip).back();
  }

 private:
  struct State {
    Expr start;    ///< The first rank that is still to do.
    Expr is_open;  ///< [G]
    Expr worst;    ///< [G, K]: the largest overlap of each box with a better one.
    Expr scores;   ///< [G, K]
  };

  Trip advance(const State& state) const {
    ExprBuilder& b = op_.builder();
    const Expr open = positions_of(state.is_open);
    const Expr pairs_per_rank = maximum(dim(open, 0), 1) * (state.start + kMostRanksPerTrip);
    const Expr step =
        minimum(maximum(kPairsPerTrip / pairs_per_rank, kFewestRanksPerTrip), kMostRanksPerTrip);
    const Expr end = minimum(state.start + step, count_);
    const Expr ranks = b.range(state.start, end);
    const Expr cells = unsqueeze(open * count_, {1}) + ranks;
    const auto with_new = [&](Expr all, Expr new_ones) {
      const Expr flat =
          scatter_rows(flatten(all), flatten(cells), flatten(new_ones), Combine::Replace);
      return reshape(flat, shape_of(all));
    };
    const auto so_far = [&](Expr all) {
      return unsqueeze(gather(narrow(all, 1, 0, end), open), {1});
    };

    // From here on, the axes are the open group, the new box and the better one.
    const Expr new_boxes = unsqueeze(gather(merge_axes(candidates_.boxes, 0, 2), cells), {2});
    const Expr any_pair = overlap(Edges::of(new_boxes), Edges::of(so_far(candidates_.boxes)),
                                  pixels_if(!op_.flag("normalized")));
    const Expr counts = b.range(0, end) < unsqueeze(ranks, {1}) && !is_nan(any_pair);
    const Expr shared = where(counts, any_pair, 0);
    const Expr worst = with_new(state.worst, reduce_max(shared, {2}));
    const Expr decay = decay_for(shared, so_far(worst));
    const Expr decayed = gather(flatten(candidates_.scores), cells) *
                         reduce_min(where(counts && decay < 1, decay, 1), {2});

    const Expr is_kept =
        gather(flatten(candidates_.eligible), cells) && decayed > op_.real("post_threshold");
    const Expr scores = with_new(state.scores, where(is_kept, decayed, -kInfinity));
    const Expr is_open = state.is_open && may_be_kept(end, scores);
    return {{end, is_open, worst, scores}, end < count_ && count_true(is_open) > 0};
  }

  Expr decay_for(Expr shared, Expr worst_of_better) const {
    if (!op_.flag("use_gaussian")) return (1 - shared) / (1 - worst_of_better);
    return exp((worst_of_better * worst_of_better - shared * shared) * op_.real("gaussian_sigma"));
  }

  /// For each group, whether its box at `rank` may yet be among the results.
  Expr may_be_kept(Expr rank, Expr scores) const {
    const Expr place = minimum(rank, count_ - 1);
    const Expr is_eligible = gather(candidates_.eligible, place, 1);
    const std::optional<std::int64_t> limit = limit_from(op_, "keep_top_k", 1);
    // A negative score rises as it decays.
    if (!limit || op_.real("score_threshold") < 0) return is_eligible;
    const Expr done = reshape(narrow(scores, 1, 0, rank), {groups_.images, -1});
    const Expr wanted = op_.builder().index(*limit);
    const Expr bar = reduce_min(largest(done, minimum(dim(done, 1), wanted)).values, {1}, true);
    const Expr next = reshape(gather(candidates_.scores, place, 1), {groups_.images, -1});
    return is_eligible && (flatten(next >= bar) || dim(done, 1) < wanted);
  }

  const OpView& op_;
  const Groups& groups_;
  const Candidates& candidates_;
  Expr count_;
};

Exprs decompose_matrix_nms(const OpView& op) {
  const Groups groups = Groups::of(op);
  // Few scores pass in a real image, and sorting all of them would take longer than the rest.
  const Expr most_passing =
      reduce_max(count_true(groups.scores > score_thresholds(op, groups)), {0});
  const Candidates candidates =
      best_candidates(op, groups, minimum(maximum(most_passing, 1), dim(groups.scores, 1)));
  const Expr scores = Decay(op, groups, candidates).scores();
  return detections(groups, candidates, scores, best_of_each_image(op, groups, scores));
}

}  // namespace

RewriteTable score_decay_decompositions() {
  return {
      {"matrix_nms", decompose_matrix_nms},
  };
}

}  // namespace pirkit
