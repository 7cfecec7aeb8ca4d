#pragma once

// Text in pirkit is UTF-8. A path is that too on POSIX, and UTF-16 on Windows, where the library's
// own conversions to and from `char` go through a legacy code page. So they are not used.

#include <filesystem>
#include <string>
#include <string_view>

namespace pirkit {

std::string to_utf8(const std::filesystem::path& path);
std::filesystem::path to_path(std::string_view utf8);

}  // namespace pirkit
