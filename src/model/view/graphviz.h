#pragma once

#include <string>
#include <string_view>

namespace pirkit::view {

/// Has the `dot` program lay out `graph`, and returns its SVG. Several graphs give one after
/// another.
std::string run_graphviz(std::string_view graph);

}  // namespace pirkit::view
