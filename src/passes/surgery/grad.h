#pragma once

#include "pirkit/passes/surgery.h"

namespace pirkit {

/// Gives the program an output for each gradient that `surgery` asks for.
void add_gradient_outputs(Program& program, const Surgery& surgery);

}  // namespace pirkit
