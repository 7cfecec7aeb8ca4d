#pragma once

// The `upcoming` clause: what Paddle has changed in an attribute since its newest release. Files
// from such builds carry the version of that release.

#include <string_view>

#include "pirkit/ops/op_def.h"

namespace pirkit {

/// `upcoming epsilon wider`: whether this f32 attribute may be an f64.
bool may_be_wider(const OpDef& def, std::string_view attribute);

/// `upcoming dilations = 1`: whether the op means what its record says, though it has this
/// attribute that the record lacks. That is so if the value, or each element of it, is the given
/// number.
bool is_neutral(const OpDef& def, std::string_view attribute, Attribute value);

}  // namespace pirkit
