#pragma once

// Other forms of a layer, for the several runtimes that get the given one wrong. Each returns
// nothing if the op has that form already.

#include "passes/decompose/expression.h"

namespace pirkit {

/// The op on an image whose channels come first, between two transposes.
Values channels_first(OpBuilder& b, Operation& op);

/// A normalisation with ones for an omitted scale, and zeros for an omitted bias.
Values with_scale_and_bias(OpBuilder& b, Operation& op);

}  // namespace pirkit
