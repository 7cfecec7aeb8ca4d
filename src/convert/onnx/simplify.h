#pragma once

// What a new node is replaced by. Each gives `Term()` if the node is to stay.

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// A constant, or a term that exists already.
Term fold(const Node& node);

/// Fewer or plainer nodes, which it builds.
Term rewrite(const Node& node);

}  // namespace pirkit::onnx
