// C++ leaves open whether `a * b + c * d` makes its left or its right product first, and compilers
// differ. So the ops that a formula has made are put in an order that follows from the graph alone.
#pragma once

#include "pirkit/ir/block.h"

namespace pirkit {

/// Orders the ops that stand just before `end` in `block`, or last if that is null, and whose ids
/// start at `first_id`. The order is that of a depth-first search, which takes `results` and the
/// operands of each op from first to last. No op moves across one that has an effect.
void put_in_dataflow_order(Block& block, Operation* end, std::uint32_t first_id,
                           ValueRange results = {});

}  // namespace pirkit
