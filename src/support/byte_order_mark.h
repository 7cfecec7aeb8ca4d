#pragma once

#include <string_view>

namespace pirkit {

/// Some editors put one at the start of a UTF-8 file.
inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace pirkit
