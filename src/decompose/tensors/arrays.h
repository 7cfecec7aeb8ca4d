// Tensor arrays. The core can make one, read an element, write one, count them and join them.
#pragma once

#include "decompose/families.h"

namespace pirkit {

Expr empty_array(ExprBuilder& b, Type type);

/// `x` under a type with these sizes, for a value that changes its shape in a loop.
Expr with_declared_sizes(Expr x, const Ints& dims);

/// Of rank 0.
Expr length_of(Expr array);

/// `index` is not negative.
Expr element_of(Expr array, Expr index);

/// The elements of `array` joined by a loop, and the size of each along `axis`.
Exprs concatenate_in_a_loop(const OpView& op);

}  // namespace pirkit
