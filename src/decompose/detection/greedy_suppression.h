#pragma once

// Non-maximum suppression, within each of G groups of K boxes that are sorted best first.

#include "decompose/detection/geometry.h"

namespace pirkit {

struct Suppression {
  double threshold;  ///< A box that overlaps a kept one by more than this is dropped.
  double eta = 1;    ///< Each kept box multiplies a threshold that is above 0.5 by this.
  BoxUnits units = BoxUnits::Continuous;
  std::optional<std::int64_t> limit = {};  ///< On the boxes that a group keeps.
  bool all_have_area = false;              ///< Whether no eligible box can be empty or inverted.
  bool empty_boxes_stay = false;           ///< If false, one of two that touch is dropped.
};

/// Which of `boxes` [G, K, 4] Paddle keeps, of those that are `eligible` [G, K]. They may also be
/// polygons. It builds a `pirkit.suppress`, for which a target may have an op of its own.
Expr suppress(Expr boxes, Expr eligible, const Suppression& rule);

/// The rule of such an op, or of a `multiclass_nms3`.
Suppression suppression_of(const OpView& op);

/// Paddle's rule, step by step. Each trip keeps the best box that is left in every group.
Expr suppress_in_loop(Expr boxes, Expr eligible, const Suppression& rule);

/// Whether the threshold falls as boxes are kept.
bool adapts(const Suppression& rule);

/// The runtimes' own NMS ops flip inverted boxes, and give empty boxes an overlap of 0. This says
/// for each box whether it may make such an op keep other boxes than Paddle does.
Expr is_doubtful(Expr boxes, const Suppression& rule);

}  // namespace pirkit
