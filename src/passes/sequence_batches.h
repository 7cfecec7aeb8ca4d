#pragma once

#include "pirkit/rewrite/legalize.h"

namespace pirkit {

/// For a target that has no LoD, the decompositions of the sequence ops treat all rows as one
/// sequence. But `im2sequence` makes a sequence of each image in a dense batch. These have the same
/// length, so their number is enough to separate them. This puts each op that reads them in a loop,
/// which runs it on one sequence at a time.
void loop_over_sequences(Program& program, Legalizer& legalizer, const Capabilities& capabilities);

}  // namespace pirkit
