// The first line of a Python file that pirkit writes has a checksum of the rest. It tells a file
// that can be made again from one that holds someone's work.
#pragma once

#include <string>
#include <string_view>

namespace pirkit::python {

std::string sealed(std::string_view source);

/// Whether `file` is as `sealed` gave it, but for its line ends and a byte order mark.
bool has_intact_seal(std::string_view file);

}  // namespace pirkit::python
