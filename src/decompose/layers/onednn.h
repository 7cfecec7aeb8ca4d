// The ops into which Paddle's passes for oneDNN have fused their neighbours. Paddle 2 and 3 give
// their attributes the same names, apart from upper and lower case.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Gives the attribute of this name, or null.
using FindAttribute = FunctionRef<Attribute(std::string_view)>;

/// `x` through what a fused op does last: an activation, a scale and a change of shape.
Expr with_epilogue(Expr x, FindAttribute find);

/// The operands of a fused op, as Paddle 2 names them and in Paddle 3's order. None for another op.
std::vector<std::string_view> onednn_operands(std::string_view op_name);

/// Such an op in plain ones. Refuses if it is quantised.
Expr unfuse(std::string_view op_name, const Exprs& operands, FindAttribute find);

/// For an attribute that describes a fusion, whether `with_epilogue` or `unfuse` handles it.
bool is_known_fusion(std::string_view attribute_name);

}  // namespace pirkit
