// Writes the modules as classes. Modules that differ only in the sizes of their layers are one.
#pragma once

#include "targets/torch/modules.h"

namespace pirkit::torch {

struct Classes {
  std::string source;
  /// Each member, by its path from the model: "block2.conv".
  std::vector<std::pair<std::string, const Member*>> members;
};

/// `names` are those of the file.
Classes write_classes(Script& script, const std::map<Id, Module>& modules, python::Names& names);

}  // namespace pirkit::torch
