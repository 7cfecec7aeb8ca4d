#pragma once

#include "ops/obstacles.h"

namespace pirkit::legacy {

/// Notes each op of a functional program whose result may change in a runtime that holds float64 as
/// float32, keeps the low 32 bits of an int64, and reduces integers in float32.
void find_narrowed_ops(const Program& program, std::string_view runtime, Obstacles& obstacles);

}  // namespace pirkit::legacy
