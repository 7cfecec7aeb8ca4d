#pragma once

// Non-maximum suppression, within each of G groups of K boxes that are sorted best first.

#include "convert/onnx/hooks/detection.h"

namespace pirkit::onnx {

struct Suppression {
  double threshold;  ///< A box that overlaps a kept one by more than this is dropped.
  double eta = 1;    ///< Each kept box multiplies a threshold that is above 0.5 by this.
  BoxUnits units = BoxUnits::Continuous;
  std::optional<std::int64_t> limit = {};  ///< On the boxes that a group keeps.
  bool all_have_area = false;              ///< Whether no eligible box can be empty or inverted.
};

/// Which of `boxes` [G, K, 4] Paddle keeps, of those that are `eligible` [G, K].
Term suppress(Term boxes, Term eligible, const Suppression& rule);

/// The same by ONNX's rule: inverted boxes are turned over, empty ones overlap nothing, and there
/// is no eta.
Term suppress_natively(Term boxes, Term eligible, const Suppression& rule);

}  // namespace pirkit::onnx
