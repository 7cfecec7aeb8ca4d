#pragma once

#include <string>
#include <vector>

#include "pirkit/ops/interface.h"

namespace pirkit {

/// What the weights file of a PIR program holds, in its order.
inline std::vector<std::string> weight_names(const Program& program) {
  std::vector<std::string> names;
  for (Port& parameter : parameters_of(program)) {
    names.push_back(std::move(parameter.name));
  }
  return names;
}

}  // namespace pirkit
