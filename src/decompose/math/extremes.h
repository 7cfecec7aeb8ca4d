// What Paddle's search for the largest or the smallest element does with a NaN.
#pragma once

#include "pirkit/rewrite/op_view.h"

namespace pirkit {

/// Whether a line along `axis` holds only NaN or none, as the scores that a layer gives do. Every
/// runtime agrees with Paddle on such a line, so the heads of most networks need no more nodes.
bool has_no_lone_nan(Expr x, std::int64_t axis);

}  // namespace pirkit
