#pragma once

// Which model the configuration files of a folder describe, and when they may be put there.

#include "model/file_tree.h"
#include "pirkit/model/configuration.h"

namespace pirkit {

/// The configuration of the model at `model`, if the one in its folder describes it.
Configuration configuration_beside(const FileTree& tree, const std::filesystem::path& model);

/// What is to become of a configuration file, for a model that is being saved.
struct Placement {
  bool is_written = false;
  std::string note;
};

/// Throws if the model would be read with another model's file.
Placement place_configuration(const Configuration::File& file, const std::filesystem::path& model);

}  // namespace pirkit
