#pragma once

#include "pirkit/rewrite/legalize.h"

namespace pirkit {

/// For a target that has no LoD, the decompositions of the sequence ops take all rows for one
/// sequence. But `im2sequence` makes a sequence of each image in a dense batch. They are equally
/// long, so their number is all that has to be known of them. This puts each op that reads them in
/// a loop, which gives it one after the other.
void loop_over_sequences(Program& program, Legalizer& legalizer, const Capabilities& capabilities);

}  // namespace pirkit
