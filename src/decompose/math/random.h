#pragma once

#include "decompose/families.h"

namespace pirkit {

/// Whether a `uniform` or a `gaussian` is in the form that the others decompose into.
bool is_standard_draw(const OpView& op);

/// Uniform in [0, 1), with the op's seed if it has one. The result is a float32 unless `dtype` asks
/// for a float64 and the runtime has those.
Expr draw_unit(const OpView& op, const IntList& sizes, DType dtype = DType::F64);

}  // namespace pirkit
