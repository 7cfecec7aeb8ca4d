#pragma once

#include "decompose/families.h"

namespace pirkit {

/// An operand of a normalisation in the dtype of `x` and with these sizes; `fill` if it is omitted.
Expr weight_or(const OpView& op, std::string_view name, double fill, Expr x, const IntList& sizes);

/// The first of the last axes of `x` over which an RMS norm goes.
std::int64_t first_rms_axis(const OpView& op);

}  // namespace pirkit
