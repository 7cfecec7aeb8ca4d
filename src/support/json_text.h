#pragma once

// Small JSON reports, put together from the inside out.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pirkit {

/// Control characters and bytes that are not UTF-8 are shown as `printable_lines` shows them.
std::string json_string(std::string_view text);

/// Each item and each member's value is JSON already.
std::string json_array(const std::vector<std::string>& items);
std::string json_object(const std::vector<std::pair<std::string_view, std::string>>& members);

}  // namespace pirkit
