#pragma once

#include <span>

#include "commands.h"

namespace pirkit::cli {

struct Invocation {
  int (*command)(const Request&) = nullptr;  ///< Null once help or the version has been shown.
  Request request;
};

/// Throws a usage error for a command line that makes no sense.
Invocation parse_arguments(std::span<char*> arguments);

}  // namespace pirkit::cli
