#pragma once

// Small pieces of program that several hooks build.

#include "pirkit/ops/op_builder.h"

namespace pirkit::legacy {

/// `x` itself if it has that dtype.
Value* cast_to(OpBuilder& b, Value* x, DType dtype);

/// The sizes of `value` along `axes`, as i64.
Value* sizes_of(OpBuilder& b, Value* value, const Ints& axes);

/// A mutable attribute that is a list of integers, in any of its forms, as one i64 vector.
Value* as_int_vector(OpBuilder& b, Value* list);

/// `x` with a LoD. `source` is a tensor that has that LoD, or its offsets.
Value* with_lod_of(OpBuilder& b, Value* x, Value* source);
/// `x` with the LoD of sequences of these lengths, which are i64.
Value* with_lengths(OpBuilder& b, Value* x, Value* lengths);

/// The length of each sequence in `x`, as i64.
Value* lengths_of(OpBuilder& b, Value* x);

}  // namespace pirkit::legacy
