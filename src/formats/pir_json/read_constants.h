#pragma once

#include "formats/pir_json/node.h"
#include "pirkit/ir/context.h"

namespace pirkit::pir_json {

/// `depth` counts the types and attributes around `node`.
Type read_type(Context& context, const Node& node, std::size_t depth = 0);
Attribute read_attribute(Context& context, const Node& node, std::size_t depth = 0);

}  // namespace pirkit::pir_json
