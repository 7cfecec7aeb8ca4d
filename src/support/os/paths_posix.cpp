#include "support/paths.h"

namespace pirkit {

std::string to_utf8(const std::filesystem::path& path) {
  return path.native();
}

std::filesystem::path to_path(std::string_view utf8) {
  return utf8;
}

}  // namespace pirkit
