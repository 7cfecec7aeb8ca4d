#pragma once

#include "ops/obstacles.h"

namespace pirkit {

/// How a runtime does arithmetic on integers.
enum class Integers : std::uint8_t { Exactly, ThroughFloats };

/// The ops whose results may change in a runtime that holds float64 as float32, keeps the low 32
/// bits of an int64, and reduces integers in float32. It makes the program functional. Call it
/// before any rewriting, so that the ops which are named are the user's own.
Obstacles find_narrowed_ops(Program& program, std::string_view runtime, Integers integers);

inline constexpr std::string_view kAdviceToNarrow =
    "If 32 bits are enough for your values, give --narrow.";

}  // namespace pirkit
