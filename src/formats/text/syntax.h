#pragma once

// What the printer and the parser must agree on.

#include <cstdint>
#include <string_view>

#include "pirkit/ops/op_def.h"

namespace pirkit::text {

/// Goes up when text that was printed before would read differently.
inline constexpr std::int64_t kFormatVersion = 1;

/// The type that `def` declares for an attribute or a mutable attribute, which lets its numbers go
/// without a width. `def` may be null.
AttrType declared_type(const OpDef* def, std::string_view attribute_name);

/// The kind that a number without a width has under `type`; Any if `type` does not say.
AttrKind implied_number_kind(AttrType type);

}  // namespace pirkit::text
