#pragma once

// Paddle's releases round differently in `round`, in `cast` to f16 and in nearest `grid_sample`.
// These build each rounding from ops on which all releases and runtimes agree.

#include <cstdint>

#include "pirkit/ops/op_builder.h"

namespace pirkit {

enum class Halves : std::uint8_t { AwayFromZero, ToEven };

/// The nearest whole numbers to the floats in `x`.
Value* round_to_whole(OpBuilder& b, Value* x, Halves halves);

Value* cast_to_nearest_f16(OpBuilder& b, Value* x);
Value* cast_to_f16_toward_zero(OpBuilder& b, Value* x);

/// What `op`, which has the form of a `grid_sample`, gives in nearest mode.
Value* sample_nearest(OpBuilder& b, const Operation& op, Halves halves);

/// Whether `op`, which may be any op, rounds to the 16-bit float `narrow` on the CPU. A model that
/// computes in such floats needs a GPU, where every release rounds to the nearest.
bool casts_on_cpu_to(const Operation& op, DType narrow);

}  // namespace pirkit
