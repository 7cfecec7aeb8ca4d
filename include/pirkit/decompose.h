// An op that a target lacks is written in simpler ops, once for all targets. The `decompose` clause
// of its record says how, with a formula or with the name of a hook.
#pragma once

#include "pirkit/rewrite/op_view.h"

namespace pirkit {

/// Builds the ops that stand for `op`. Gives nothing if its record has no decomposition for it.
Exprs decompose(const OpView& op);

/// Gives a known op this decomposition, in the place of the one that it has.
void register_decomposition(Context& context, std::string_view op_name, Rewrite decomposition);

}  // namespace pirkit
