#pragma once

#include <optional>

#include "passes/fold/known_shapes.h"

namespace pirkit {

/// A constant target with which a `reshape` of `source` gives the result of `op`, whatever the
/// dynamic sizes are. `op` is a reshape, or one of its relatives.
std::optional<Ints> constant_target(const Operation& op, const Value& source,
                                    const KnownShapes& shapes);

/// A `reshape` of `source` that stands for `op`.
Value* build_reshape(Rewriter& rewriter, const Operation& op, Value* source, const Ints& target);

}  // namespace pirkit
