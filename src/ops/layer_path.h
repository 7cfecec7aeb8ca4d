#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pirkit/ir/operation.h"

namespace pirkit {

/// The names of the layers around an op, from the outermost, and no more than 16.
using LayerPath = std::vector<std::string_view>;

/// As Paddle 3 notes it in `struct_name`. Nothing for an op without that.
std::optional<LayerPath> layer_path_of(const Operation& op);

}  // namespace pirkit
