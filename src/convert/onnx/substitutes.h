#pragma once

#include "convert/onnx/graph.h"

namespace pirkit::onnx {

/// Builds an ONNX op out of others, for an opset or a dtype in which ONNX Runtime lacks it. Gives
/// `Term()` if there is no way to.
Term substitute(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes);

}  // namespace pirkit::onnx
