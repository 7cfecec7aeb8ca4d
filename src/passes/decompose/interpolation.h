#pragma once

// Reading an interpolation, and writing it as gathers at the places where Paddle takes its samples.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "passes/decompose/expression.h"

namespace pirkit::interpolation {

enum Operand : std::uint8_t { kInput, kOutSize, kSizeList, kScaleTensor };

/// 1, 2 or 3.
std::int64_t spatial_rank(const Operation& op);

/// The last of `out_d`, `out_h` and `out_w`, one for each spatial axis.
std::span<const std::string_view> size_attributes(const Operation& op);

/// The operand that gives the result's sizes. Null if there is none.
Value* given_sizes(const Operation& op);

/// Whether constant whole factors alone decide the result's sizes.
bool enlarges_by_whole_factors(const Operation& op);

/// How the target divides floats. The last bit of a quotient decides which neighbour is nearest.
enum class Division : std::uint8_t { Exact, ByReciprocal };

/// For a nearest or linear interpolation. Its sizes, where they come from a scale, and its sample
/// for a size of 1 are those of Paddle 3.2 and before.
Expr as_gathers(OpBuilder& b, const Operation& op, Division division);

}  // namespace pirkit::interpolation
