#pragma once

// Small pieces of program that several hooks build.

#include "pirkit/rewrite/functions.h"

namespace pirkit::legacy {

/// The sizes of `x` along `axes`, as i64. They are read at run time, since the model's inputs may
/// still be given other sizes.
Expr sizes_along(Expr x, const Ints& axes);

/// A mutable attribute that is a list of integers, in any of its forms, as one i64 vector.
Expr as_int_vector(Expr list);

/// `x` with a LoD. `source` is a tensor that has that LoD, or its offsets.
Expr with_lod_of(Expr x, Expr source);

/// `x` with the LoD of sequences of these lengths.
Expr with_lengths(Expr x, Expr lengths);

/// The length of each sequence in `x`, as i64.
Expr lengths_of(Expr x);

}  // namespace pirkit::legacy
