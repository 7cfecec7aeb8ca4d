#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// The coordinates of the elements that are not zero, as [rank, count].
Term nonzero_coordinates(Term x);

/// Indices that Paddle takes as a column, [n, 1], as a vector. Any others are left alone.
Term without_unit_column(Term indices);

}  // namespace pirkit::onnx
