#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The slopes of a `prelu`, shaped to broadcast against its input.
Expr prelu_slopes(const OpView& op);

}  // namespace pirkit
