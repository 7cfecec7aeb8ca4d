#pragma once

#include <optional>

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// The one result of a node whose operands are constants. Nothing if it is not an op that is
/// evaluated, if it would fail, if the result would take much more room than the operands, or if
/// the graph has had its share of folding.
std::optional<Tensor> evaluate(const Node& node);

}  // namespace pirkit::onnx
