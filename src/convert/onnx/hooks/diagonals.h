#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// For each element of a matrix, its column less its row: 0 on the diagonal, and positive above.
Term diagonal_offsets(Term rows, Term columns);
/// The same for the last two axes of `x`.
Term diagonal_offsets(Term x);

}  // namespace pirkit::onnx
