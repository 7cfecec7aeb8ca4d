#pragma once

// All that the command writes goes through here, so no control character from a model gets out.

#include <string_view>

namespace pirkit::cli {

/// To standard output, as it is. Throws if that fails.
void show(std::string_view text);

/// To standard error.
void remark(std::string_view text);

/// "pirkit: `kind`: `message`", to standard error.
void tell(std::string_view kind, std::string_view message);

}  // namespace pirkit::cli
