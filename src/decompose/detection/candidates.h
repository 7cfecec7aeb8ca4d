#pragma once

// What comes before and after the suppression in the multiclass ops. Each class of each image is a
// group, and all groups are handled at once, so the graph is the same for any batch size.

#include "decompose/detection/geometry.h"

namespace pirkit {

/// The operands of a multiclass op, in one form for both of the layouts that the op accepts.
struct Groups {
  static Groups of(const OpView& op);

  Expr images;
  Expr classes;
  Expr scores;  ///< [G, M]
  Expr boxes;   ///< [?, 4]
  /// The box of group g at position m is row `first_rows[g] + m * row_step` of `boxes`.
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

/// What a score must exceed, in each group.
Expr score_thresholds(const OpView& op, const Groups& groups);

/// K is `count`, or the op's `nms_top_k` if that is less.
Candidates best_candidates(const OpView& op, const Groups& groups, Expr count);

/// The same number L of candidates for each image. So no size depends on the scores until the rows
/// are picked, which is the last step.
struct Chosen {
  Expr cells;  ///< [N, L], into the flattened candidates.
  Expr found;  ///< [N, L]. False for the padding, which comes last.
};

/// The best `keep_top_k` of each image, best first. `scores` [G, K] is -inf where none is kept.
Chosen best_of_each_image(const OpView& op, const Groups& groups, Expr scores);

/// Rows of label, score and box; the index of each box; and how many rows each image has.
Exprs detections(const Groups& groups, const Candidates& candidates, Expr scores,
                 const Chosen& chosen);

/// The group of each cell.
Expr group_of(Expr cells, const Candidates& candidates);

}  // namespace pirkit
