#pragma once

#include <string_view>

namespace pirkit {

/// "0.1.0"
std::string_view version();

}  // namespace pirkit
