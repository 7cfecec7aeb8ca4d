#include "support/os/windows.h"
#include "support/paths.h"

namespace pirkit {

// Both put U+FFFD for what is not Unicode, where the standard library would throw.

std::string to_utf8(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytesOfAUnit = 3;
  const std::wstring& wide = path.native();
  std::string text(kMostBytesOfAUnit * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

std::filesystem::path to_path(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), static_cast<int>(utf8.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

}  // namespace pirkit
