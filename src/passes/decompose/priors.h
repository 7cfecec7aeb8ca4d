#pragma once

#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Half the width and half the height of each box that a `prior_box` puts around a cell.
std::vector<double> prior_reaches(const Operation& op);

}  // namespace pirkit
