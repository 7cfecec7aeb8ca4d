#pragma once

#include "pirkit/ir/program.h"

namespace pirkit {

/// Paddle's gradient of an `if` or a `while` pops the values that the forward op has pushed on a
/// stack. This puts variables in the place of the stacks, and tensor arrays where a loop pushes.
/// They are written in place. A stack that holds anything but tensors stays.
void replace_stacks_by_variables(Program& program);

}  // namespace pirkit
