#pragma once

#include "convert/onnx/vocabulary.h"

namespace pirkit::onnx {

/// Paddle's CPU kernels raise each logit to within 64 of the largest. A softmax hides that, but
/// its logarithm shows it.
inline Term bounded_logits(Term x, std::int64_t axis) {
  return maximum(x - reduce_max(x, {axis}, true), -64);
}

}  // namespace pirkit::onnx
