#pragma once

// The padding of a convolution or a pool.

#include "pirkit/ir/operation.h"
#include "support/format.h"

namespace pirkit::legacy {

inline bool is_same_padded(const Operation& op) {
  return op.attr("padding_algorithm").as_string() == "SAME";
}

/// A start and an end for each axis.
inline Ints paddings_of(const Operation& op) {
  const Ints given = op.attr("paddings").as_ints();
  const std::size_t rank = op.short_name().ends_with("3d") ? 3 : 2;
  Ints both(2 * rank, 0);
  if (op.attr("padding_algorithm").as_string() == "VALID") return both;
  if (given.size() != rank && given.size() != both.size())
    refuse("it has {} paddings", given.size());
  for (std::size_t i = 0; i < both.size(); ++i) {
    both[i] = given[given.size() == rank ? i / 2 : i];
  }
  return both;
}

}  // namespace pirkit::legacy
