#pragma once

#include "convert/onnx/graph.h"

namespace pirkit::onnx {

/// Merges nodes into the one before them, where ONNX has one op for both and nothing else reads
/// what passes between. The graph must have been swept, so that its uses are real.
void fuse_nodes(Graph& graph);

}  // namespace pirkit::onnx
