#pragma once

// The last steps of a translation. They need the whole program.

#include "pirkit/ir/program.h"

namespace pirkit::legacy {

/// A 0 in the shape of a `reshape` copies the input's size, but Paddle 3 takes it for the size 0 if
/// the input is empty. This spells the size out wherever the program itself can make an empty
/// input.
void spell_out_copied_sizes(Program& program);

/// An array whose elements turn out to have one size along the axis needs no special op.
void join_even_arrays_plainly(Program& program);

/// Paddle 3 wants each initial value of a loop declared as the loop's result is, even one that only
/// holds the place of a value of another rank.
void declare_initial_values_as_results(Program& program);

/// Paddle 2's CPU kernel drops the bits that a bf16 lacks, where Paddle 3's rounds.
void truncate_casts_to_bf16(Program& program);

}  // namespace pirkit::legacy
