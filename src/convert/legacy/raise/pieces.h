#pragma once

// Small pieces of program that several hooks build.

#include "pirkit/ops/op_builder.h"

namespace pirkit::legacy {

Value* cast_to(OpBuilder& b, Value* value, DType dtype);

/// The sizes of `value` along `axes`, as i64.
Value* sizes_of(OpBuilder& b, Value* value, const Ints& axes);

/// A mutable attribute that is a list of integers, in any of its forms, as one i64 vector.
Value* as_int_vector(OpBuilder& b, Value* list);

/// `first`, `first + 1` and so on, up to but without `last`.
Ints axes_between(std::int64_t first, std::int64_t last);

}  // namespace pirkit::legacy
