#pragma once

// An op that a target lacks is written in simpler PIR ops, once for all targets. Its record names
// the function that does so: `decompose linear_as_matmul`.

#include <vector>

#include "ops/hooks.h"
#include "ops/obstacles.h"
#include "pirkit/ops/op_builder.h"

namespace pirkit {

/// Builds the values that stand for the results of `op`. Those left off the end, or null, must be
/// unused. It calls `refuse` where it cannot keep the op's meaning.
using Decomposition = std::vector<Value*>(OpBuilder& b, Operation& op);

/// Null if the record names none.
Decomposition* find_decomposition(const OpDef& def);

/// Decomposes each op for which `should_go` holds and that has a decomposition, and then the ops
/// that come of that. The other ops stay, for the caller to convert or to list.
void decompose(Program& program, FunctionRef<bool(const Operation&)> should_go,
               Obstacles& obstacles);

HookTable<Decomposition> newer_op_decompositions();
HookTable<Decomposition> older_op_decompositions();
HookTable<Decomposition> legacy_op_decompositions();
HookTable<Decomposition> math_decompositions();
HookTable<Decomposition> pointwise_decompositions();
HookTable<Decomposition> reduction_decompositions();
HookTable<Decomposition> movement_decompositions();
HookTable<Decomposition> quantization_decompositions();

}  // namespace pirkit
