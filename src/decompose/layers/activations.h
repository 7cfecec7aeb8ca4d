#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The slopes of a `prelu`, shaped to broadcast against its input.
Expr prelu_slopes(const OpView& op);

/// `x` through the activation that an attribute of a layer names.
Expr activate(std::string_view function, Expr x);

}  // namespace pirkit
