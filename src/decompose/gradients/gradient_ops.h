// Paddle's gradient ops, such as `tanh_grad`. One is decomposed by building its forward op from
// what it is given, and differentiating that. docs/guides/gradients.md describes the clause.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Takes `gradient of OP(...)` if that comes next. Otherwise the result is empty.
Rewrite accept_gradient_of(Context& context, const OpDef& def, Lexer& lexer);

/// Decomposes the gradient ops that a target `lacks`, before its other ops. Their forward ops then
/// need not give what only a gradient reads, such as a dropout's mask. Those that refuse stay.
void decompose_gradient_ops(Program& program, const Capabilities& capabilities,
                            FunctionRef<bool(const Operation&)> lacks);

}  // namespace pirkit
