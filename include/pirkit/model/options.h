#pragma once

#include "pirkit/targets/target.h"

namespace pirkit {

/// Gives the tensors of a .pdparams checkpoint by name, from the bytes of that pickle.
using CheckpointReader = std::function<Weights(std::string_view)>;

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
  /// The contents of a combined weights file, in place of `weights`.
  std::optional<std::string> weights_bytes;
  /// For `weights` that are a .pdparams. The library has no such reader; the Python package has.
  CheckpointReader read_checkpoint;
};

}  // namespace pirkit
