#pragma once

// Ranking, counting and picking, for the detection, sequence and decoding hooks.

#include "convert/onnx/hooks/sorting.h"

namespace pirkit::onnx {

/// `x`, with a check that its first size is 1: for ops that have only a LoD to tell the items of a
/// batch apart.
Term only_item(Term x);

/// The `count` largest along the last axis, and their positions. Of equal ones the first wins.
Ranked largest(Term x, Term count);

/// The positions that sort a vector, keeping equal elements in order.
Term ascending_order(Term keys);

/// The positions at which `mask` holds, as if it were flat.
Term positions_of(Term mask);

/// How many hold along the last axis, as int64.
Term count_true(Term mask);

/// As C's `round`.
Term round_half_away(Term x);

}  // namespace pirkit::onnx
