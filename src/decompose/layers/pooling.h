// Paddle's rules for pools.
#pragma once

#include "decompose/layers/windows.h"

namespace pirkit {

/// Whether the pool has windows of one size, and is neither global nor adaptive.
bool slides(const OpView& pool);

/// Whether it is an average in which padding counts. Paddle then counts as much padding after the
/// input as there is before it, however far a window hangs over.
bool counts_padding(const OpView& pool, const Window& window);

/// The max pool on `image`, as gathers of the first largest element of each window.
Expr first_maxima(const OpView& pool, Expr image);

/// A plain pool for a `max_pool2d_with_index` whose indices are unused; else nothing.
Exprs pool_without_index(const OpView& op);

}  // namespace pirkit
