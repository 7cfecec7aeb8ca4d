#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Copies each value that has several uses which the runtime, by its quirks, would mix up. This
/// comes after the last merging of nodes.
void add_protective_copies(Program& program, Graph& graph);

}  // namespace pirkit::onnx
