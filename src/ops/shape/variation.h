#pragma once

#include <bitset>

#include "pirkit/ops/value_shape.h"
#include "pirkit/support/limits.h"

namespace pirkit {

/// The ways in which a tensor has been seen to differ from what it is at first.
struct Variation {
  bool rank = false;
  bool contents = false;
  std::bitset<limits::kRank> axes;

  void note(const ValueShape& first, const ValueShape& later);

  /// `first`, without what varies.
  ValueShape widen(ValueShape first) const;

  bool operator==(const Variation&) const = default;
};

}  // namespace pirkit
