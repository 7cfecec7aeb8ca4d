#pragma once

#include <optional>

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// The one result of a node whose operands are constants. Nothing if it is not an op that is
/// evaluated, if it would fail, or if the result would take much more room than the operands.
std::optional<Tensor> evaluate(const Node& node);

}  // namespace pirkit::onnx
