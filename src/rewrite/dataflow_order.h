// C++ leaves open whether `a * b + c * d` makes its left or its right product first, and compilers
// differ. So the ops that a formula has made are put in an order that follows from the graph alone.
#pragma once

#include "pirkit/ir/block.h"

namespace pirkit {

/// Orders the ops that stand just before `end` in `block`, or last if that is null, and whose ids
/// start at `first_id`. Each comes after what its operands need, from the first operand on, and
/// `results` are served in their order. No op crosses one that has an effect.
void put_in_dataflow_order(Block& block, Operation* end, std::uint32_t first_id,
                           ValueRange results = {});

}  // namespace pirkit
