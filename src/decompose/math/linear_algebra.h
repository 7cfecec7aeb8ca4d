// Products of vectors and tensors.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// An einsum whose equation names every axis, and in which no axis of size 1 meets a longer one.
/// Nothing if the op is such already.
Exprs einsum_without_broadcast(const OpView& op);

}  // namespace pirkit
