#pragma once

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// Gives the results of a new node their ranks and static sizes, as far as its operands tell.
void infer_shapes(const Node& node);

/// Whether each element of the result comes from the same place in the broadcast operands.
bool is_elementwise(const Node& node);

}  // namespace pirkit::onnx
