#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// What becomes of an element and an update to it.
enum class Combine : std::uint8_t { Replace, Add, Multiply, Max, Min };

/// ScatterND at every opset. `coordinates` is [..., k], and `updates` is [..., the sizes of `x`
/// from axis k on]. Coordinates may repeat, and may be negative.
Term scatter_nd(Term x, Term coordinates, Term updates, Combine combine);

/// The same for indices into the first axis.
Term scatter_rows(Term x, Term rows, Term updates, Combine combine);

}  // namespace pirkit::onnx
