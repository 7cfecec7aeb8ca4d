#pragma once

#include "decompose/families.h"

namespace pirkit {

/// The slopes of a `prelu`, shaped to broadcast against its input. `alpha` stands for the op's own.
Expr prelu_slopes(const OpView& op, Expr alpha = {});

/// `x` through the activation that an attribute of a layer names.
Expr activate(std::string_view function, Expr x);

}  // namespace pirkit
