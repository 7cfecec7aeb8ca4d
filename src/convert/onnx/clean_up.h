#pragma once

#include "convert/onnx/graph.h"

namespace pirkit::onnx {

/// Removes unused and repeated nodes.
void sweep(Graph& graph);

/// Makes a graph ready to be written: each output comes from a node of its own graph, and each
/// value and node has a name of its own, which leads back to the Paddle op.
void finish(Graph& graph);

}  // namespace pirkit::onnx
