#pragma once

#include "pirkit/ir/builder.h"
#include "pirkit/ir/clone.h"

namespace pirkit {

/// Inserts a deep copy of `op`, which belongs to another program, of any context. Every value from
/// outside `op` must be mapped, and the results are added to `mapping`. A parameter brings its
/// weight, under a new name if its own is taken. Throws if the op would mean something else in the
/// PIR version of its new program.
Operation& transplant(const Operation& op, Builder& builder, ValueMapping& mapping);

}  // namespace pirkit
