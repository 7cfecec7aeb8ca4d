// Tensor arrays. The core can make one, read an element, write one, count them and join them.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Of rank 0.
Expr length_of(Expr array);

/// `index` is not negative.
Expr element_of(Expr array, Expr index);

/// The elements of `array` joined by a loop, and the size of each along `axis`.
Exprs concatenate_in_a_loop(const OpView& op);

}  // namespace pirkit
