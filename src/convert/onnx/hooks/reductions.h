#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// `reduce_sum`, but exact for every int64. `axes` are counted from the front.
Term exact_sum(Term x, const Ints& axes, bool keep_dims = false);

}  // namespace pirkit::onnx
