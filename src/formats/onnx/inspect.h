#pragma once

// pirkit does not read ONNX. It looks into such a file only to see what replacing it would affect.

#include <string_view>

namespace pirkit {

/// Whether `bytes` start as a ModelProto does. A file that is cut off does too.
bool looks_like_onnx(std::string_view bytes);

/// Whether an initializer of the model has its data in the file `name` beside it.
bool names_external_data(std::string_view model, std::string_view name);

}  // namespace pirkit
