#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Moves convolutions, matrix products and recurrent layers to float16, with their weights, and
/// the ops after them for as long as those are safe in it. Inputs, outputs, and the values that
/// enter and leave regions stay float32.
void use_half_precision(Program& program, Graph& graph);

}  // namespace pirkit::onnx
