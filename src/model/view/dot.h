#pragma once

#include <string>

#include "model/view/diagram.h"

namespace pirkit::view {

/// In Graphviz's language. In the SVG, box 7 has the id `box7`, and an arrow into it from box 3 has
/// the classes `from3` and `to7`.
std::string to_dot(const Diagram& diagram);

}  // namespace pirkit::view
