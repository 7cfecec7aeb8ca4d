#pragma once

#include <string>
#include <vector>

#include "pirkit/model/options.h"

namespace pirkit::cli {

/// The whole command, for `main` and for the Python package. `words` starts with the program's
/// name. Returns the exit status.
int run_command_line(std::vector<std::string> words, CheckpointReader read_checkpoint = {});

}  // namespace pirkit::cli
