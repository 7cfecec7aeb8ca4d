#pragma once

// A legacy op that has no PIR form stays in the program as `legacy.NAME`. Its operands and results
// are the variables of all its slots in a row, and it has these attributes besides its own.

#include <string_view>

namespace pirkit::legacy {

inline constexpr std::string_view kDialectPrefix = "legacy.";

/// Why the op could not be translated.
inline constexpr std::string_view kReasonAttr = "reason";
/// The name of each operand's slot, and of each result's.
inline constexpr std::string_view kInputSlotsAttr = "pirkit.input_slots";
inline constexpr std::string_view kOutputSlotsAttr = "pirkit.output_slots";
/// "name:kind" for each of the op's own attributes, in order.
inline constexpr std::string_view kAttrKindsAttr = "pirkit.attr_kinds";
/// The name of a variable of the op that PIR has no type for, if there is one.
inline constexpr std::string_view kUntypedAttr = "pirkit.untyped_variable";

}  // namespace pirkit::legacy
