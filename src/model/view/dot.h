#pragma once

#include <string>

#include "model/view/sheets.h"

namespace pirkit::view {

/// In Graphviz's language. In the SVG, box 7 has the id `box7`, and an arrow into it from box 3 has
/// the classes `from3` and `to7`. The fold that sheet 2 shows is `fold2`, and what stands for box 7
/// on another sheet has the class `beyond7`.
std::string to_dot(const Diagram& diagram, const Sheet& sheet);

}  // namespace pirkit::view
