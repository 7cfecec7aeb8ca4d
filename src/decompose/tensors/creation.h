// Tensors made from numbers and sizes.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// A constant of the numbers in the array `values`. A single number fills the whole shape.
Expr literal_of(ExprBuilder& b, DType dtype, const Ints& dims, const ArrayAttr& values);

/// The op's `shape`, with one size taken from its operand `input`.
IntList batch_size_like(const OpView& op);

}  // namespace pirkit
