#pragma once

#include <string>
#include <vector>

#include "commands.h"

namespace pirkit::cli {

struct Invocation {
  int (*command)(const Request&) = nullptr;  ///< Null once help or the version has been shown.
  Request request;
};

/// `words` starts with the program's name. Throws a usage error for a command line that makes no
/// sense.
Invocation parse_arguments(std::vector<std::string> words);

}  // namespace pirkit::cli
