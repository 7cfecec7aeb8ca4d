#pragma once

#include "pirkit/ir/program.h"

namespace pirkit {

/// Whether `first` has run to its end whenever `second` starts: it stands before `second` in one
/// block, or before an op around it. An op does not dominate itself, nor the ops in its own
/// regions.
bool dominates(const Operation& first, const Operation& second);

/// Whether `op` may use `value`.
bool dominates(const Value& value, const Operation& op);

}  // namespace pirkit
