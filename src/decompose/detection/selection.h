#pragma once

// Ranking, counting and picking, for the detection, sequence and decoding hooks.

#include "decompose/math/roundings.h"
#include "decompose/tensors/indexing.h"
#include "decompose/tensors/sorting.h"

namespace pirkit {

/// For a decomposition that takes all the rows of a tensor for one sequence. Refuses unless the
/// target has told its users to feed it so.
void require_one_sequence(const ExprBuilder& builder);

/// `x`, with a check that its first size is 1: for ops that have only a LoD to tell the items of a
/// batch apart.
Expr only_item(Expr x);

/// The `count` largest along the last axis, and their positions. Of equal ones the first wins.
Ranked largest(Expr x, Expr count);

/// The positions that sort a vector, keeping equal elements in order.
Expr ascending_order(Expr keys);

/// The number of true elements along the last axis.
Expr count_true(Expr mask);

/// The least float32 above `threshold` that no runtime takes for 0. It turns a `>=` into a `>`.
float next_float(double threshold);

}  // namespace pirkit
