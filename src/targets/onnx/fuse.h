#pragma once

#include "pirkit/rewrite/expr_builder.h"

namespace pirkit::onnx {

/// Moves a constant that is added to a Conv, a ConvTranspose or a product of matrices into that
/// node.
void fuse_nodes(Program& program, const Capabilities& capabilities);

}  // namespace pirkit::onnx
