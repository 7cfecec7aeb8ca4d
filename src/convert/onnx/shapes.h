#pragma once

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// Gives the results of a new node their ranks and static sizes, as far as its operands tell.
void infer_shapes(const Node& node);

}  // namespace pirkit::onnx
