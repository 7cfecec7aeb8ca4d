#pragma once

#include <string>
#include <utility>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Changes to what a program takes and gives. Names are those of `name_values`.
struct Surgery {
  struct InputShape {
    std::string input;
    std::vector<std::string> dims;  ///< Each a size, "-1", or a name for a dynamic size.
  };

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<InputShape> shapes;
  std::vector<std::pair<std::string, std::string>> renames;  ///< Old name, new name.

  bool empty() const {
    return inputs.empty() && outputs.empty() && shapes.empty() && renames.empty();
  }
};

/// Cuts, then sets shapes, then renames.
void apply_surgery(Program& program, const Surgery& surgery);

}  // namespace pirkit
