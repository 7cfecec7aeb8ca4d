// Products of vectors and tensors.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The einsum equation with its result spelled out, and letters in the place of each ellipsis.
std::string with_every_axis_named(std::string equation, const Exprs& operands);

/// An einsum whose equation names every axis, and in which no axis of size 1 meets a longer one.
/// Nothing if the op is such already.
Exprs einsum_without_broadcast(const OpView& op);

}  // namespace pirkit
