#pragma once

// The `shape` clause of op records. docs/reference/records/shape.md describes it.

#include <vector>

#include "ops/shape/query.h"

namespace pirkit {

bool has_shape_rule(const Operation& op);

/// The shape of each result of `op`, whose unknown sizes are left unknown, except that those which
/// the clause names come from `new_symbol`. Throws an Invalid error if the op cannot run, and an
/// Unconvertible one if it has no rule or a rank cannot be told.
std::vector<ValueShape> apply_shape_rule(const Operation& op, ShapeLookup lookup,
                                         FunctionRef<Dim()> new_symbol);

/// Throws if the `shape` clause is wrong.
void check_shape_clause(Context& context, const OpDef& def);

}  // namespace pirkit
