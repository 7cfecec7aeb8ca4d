#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Moves a constant that is added to a Conv, a ConvTranspose or a product of matrices into that
/// node.
void fuse_nodes(Program& program, Graph& graph);

}  // namespace pirkit::onnx
