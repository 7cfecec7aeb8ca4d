#pragma once

// Between inferred shapes and the types of the IR.

#include <string>

#include "ops/shape/query.h"

namespace pirkit {

/// The type of a value of this shape. What a shape does not tell, such as the layout, comes from
/// `declared`, which may be null.
Type to_type(Context& context, const ValueShape& shape, Type declared);

/// Whether `type` has another dtype, rank or constant size than `shape`.
bool contradicts(const ValueShape& shape, Type type);

/// Whether all that `type` says follows from `shape`.
bool implies(const ValueShape& shape, Type type);

/// The declared dtype and rank of `value`, with unknown sizes.
ValueShape unsized(const Value& value);

/// Replaces each unknown size of `shape` by the declared one.
void take_declared_sizes(ValueShape& shape, const ValueShape& declared);

/// Makes each unknown size of a tensor, or of the tensors in a vector, a symbol of its own.
void name_unknown_sizes(ValueShape& shape, FunctionRef<Dim()> new_symbol);

/// `cause`, followed by the shapes of the op's operands.
std::string with_operand_shapes(const std::string& cause, const Operation& op, ShapeLookup lookup);

}  // namespace pirkit
