#pragma once

// What ops and blocks check before an edit, so that a failed edit changes nothing.

#include <cstddef>
#include <string_view>

#include "pirkit/ir/block.h"

namespace pirkit {

void check_index(std::size_t index, std::size_t size, std::string_view noun);

/// Attributes are found by a linear search, so there is a limit to those of one op.
void check_attribute_count(std::size_t count);

/// `value` is null, or a live value of `program`.
void check_usable(const Value* value, const Program& program);

/// Every use of a value defined by `op`, or inside it, is by an op for which `goes_too` holds.
void check_no_use_remains(Operation& op, FunctionRef<bool(const Operation&)> goes_too);

}  // namespace pirkit
