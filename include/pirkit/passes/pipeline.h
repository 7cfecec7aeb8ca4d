#pragma once

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Runs the standard pipeline.
void optimize(Program& program);

/// Runs the passes with these names, in this order.
void run_passes(Program& program, const std::vector<std::string>& names);

}  // namespace pirkit
