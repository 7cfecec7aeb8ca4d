#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// A constant of the numbers in the array `values`. A single number fills the whole shape.
Term literal_of(Graph& g, DType dtype, const Ints& dims, const ArrayAttr& values);

/// The op's `dtype` attribute; if it has none or that is undefined, the dtype of `x`.
DType dtype_or_that_of(const SourceOp& op, Term x);

/// The op's `shape`, with one size taken from its operand `input`.
IntList batch_size_like(const SourceOp& op);

}  // namespace pirkit::onnx
