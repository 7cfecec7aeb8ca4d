#pragma once

#include "pirkit/ir/program.h"

namespace pirkit {

/// If the outputs of a training program all come before its gradients, this removes the backward
/// pass and the optimiser, and makes each op that has a training mode, such as dropout and batch
/// norm, work as in inference. Any other program stays as it is.
void reduce_to_forward_pass(Program& program);

}  // namespace pirkit
