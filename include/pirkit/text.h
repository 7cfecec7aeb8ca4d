#pragma once

// The text form, which docs/reference/text-form.md describes. Types and attributes print with
// `to_string`. A parse error has line and column.

#include <memory>
#include <string>
#include <string_view>

#include "pirkit/ir/builder.h"

namespace pirkit {

/// Names the program's values with `name_values`, and prints them under those names.
std::string to_text(Program& program);

/// One op with its regions, and no line end after it. Values that have no name yet get one.
std::string to_text(const Operation& op);

/// The result is not verified.
std::unique_ptr<Program> parse_program(Context& context, std::string_view text);

/// Inserts one op, whose operands name values of the builder's program. If it throws, it has
/// inserted nothing.
Operation& parse_op(Builder& builder, std::string_view text);

Type parse_type(Context& context, std::string_view text);
Attribute parse_attribute(Context& context, std::string_view text);

}  // namespace pirkit
