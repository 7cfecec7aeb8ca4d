#include "formats/python/seal.h"

#include <zlib.h>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::python {

std::string sealed(std::string_view source) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(source.data()), source.size());
  return strformat(
      "# Written by pirkit, checksum {:08x}. Once edited, only --force replaces it.\n{}", checksum,
      source);
}

bool has_intact_seal(std::string_view file) {
  std::string text(without_bom(file));
  std::erase(text, '\r');
  return text == sealed(std::string_view(text).substr(text.find('\n') + 1));
}

}  // namespace pirkit::python
