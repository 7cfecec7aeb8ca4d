#pragma once

#include "pirkit/rewrite/expr_builder.h"

namespace pirkit {

/// Finds the values whose rank is known only at run time, as after a `squeeze` of dynamic axes. An
/// op that reads one and needs its rank is repeated for each rank that it may have, under an `if`.
/// The declared sizes of all that is computed from such a value are in doubt, and are dropped.
///
/// Returns the first op that gives such a value, if any does. Their types then still have the
/// declared rank, so no analysis may run afterwards.
const Operation* resolve_open_ranks(Program& program, const Capabilities& capabilities);

}  // namespace pirkit
