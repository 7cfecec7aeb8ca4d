#pragma once

// Reading ops by the names in their records.

#include <optional>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Null if the operand is omitted. These throw if the op's record has no such name.
Value* operand(const Operation& op, std::string_view name);
Value* result(const Operation& op, std::string_view name);

/// The op's name, but "pd_op.relu" for "pd_op.relu_".
std::string_view functional_name(const Operation& op);
/// Whether the functional name is `name`, in which "pd_op." may be left out.
bool is_named(const Operation& op, std::string_view name);

/// The op that defines `value`, if its functional name is `name`; else null. `value` may be null.
Operation* defined_by(const Value* value, std::string_view name);

/// The values that were combined into `vector`; nothing if it came about in another way.
std::optional<ValueRange> combined_values(const Value* vector);

/// Whether an in-place op writes to `value`, so that what it holds depends on when it is read.
bool is_overwritten(const Value& value);

/// Whether `value` outlives a run of the program, as a parameter does.
bool is_persistable(const Value& value);

}  // namespace pirkit
