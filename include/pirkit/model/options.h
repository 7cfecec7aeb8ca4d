#pragma once

#include "pirkit/targets/target.h"

namespace pirkit {

struct LoadOptions {
  /// A weights file, or a folder with a file per variable. By default they are looked for beside
  /// the program.
  std::optional<std::filesystem::path> weights;
  /// Leave the weights alone.
  bool program_only = false;
  /// Files with the records of custom ops.
  std::vector<std::filesystem::path> records;
  /// Map the weights instead of reading them into memory. That takes no time and no memory, but
  /// nothing may write to their file while the model lives.
  bool mapped = false;
};

}  // namespace pirkit
