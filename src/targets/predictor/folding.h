#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::predictor {

/// As it loads a model, the predictor computes each op whose operands are constants and weights. It
/// fails at such an `if` or `batch_norm`, and a weight that the model changes would seem to stay as
/// it is. This makes those depend on an input.
void guard_against_folding(Program& program);

/// The part of that which Paddle 2.6 needs too.
void guard_branches_against_folding(Program& program);

}  // namespace pirkit::predictor
