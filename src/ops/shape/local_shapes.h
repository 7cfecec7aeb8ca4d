#pragma once

#include <vector>

#include "pirkit/ir/operation.h"
#include "pirkit/ops/value_shape.h"

namespace pirkit {

/// What the op's rule makes of the declared types of its operands, and of the contents that a short
/// look back finds for them. Throws as `apply_shape_rule` does.
std::vector<ValueShape> local_result_shapes(const Operation& op);

}  // namespace pirkit
